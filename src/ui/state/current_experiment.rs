//! The experiment on screen, and what is read from it without running anything.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, KernelText, Key, Language, Mode, Problem, Reading, Settings, View};
use ndrange_source::{Headers, Line, NamedLine};
use ndrange_text::Terms;

pub struct CurrentExperiment {
    /// Only `Edits` and `Navigation` set it.
    pub experiment: RwSignal<Experiment>,
    pub(super) reading: Memo<Reading>,
    pub view: Memo<View>,
    pub mode: Memo<Option<Mode>>,
    pub headers: Memo<Headers>,
    /// Counts the experiments that were opened, as opposed to edited.
    pub openings: RwSignal<u32>,
    /// Whether a saved kernel's data is being read. That kernel then takes this experiment's place.
    pub is_opening: RwSignal<bool>,
}

impl CurrentExperiment {
    pub fn new() -> Self {
        let experiment = RwSignal::new(Experiment::default());
        Self {
            experiment,
            reading: Memo::new(move |_| experiment.with(Reading::of)),
            view: Memo::new(move |_| experiment.read().view()),
            mode: Memo::new(move |_| experiment.read().mode()),
            headers: Memo::new(move |_| experiment.read().headers()),
            openings: RwSignal::new(0),
            is_opening: RwSignal::new(false),
        }
    }

    /// The experiment's texts, parsed.
    pub fn reading(&self) -> <Memo<Reading> as Read>::Value {
        // A view that reads a memo after one derived from it can miss a change (Leptos 0.8), but a signal always tells.
        self.experiment.track();
        self.reading.read()
    }

    pub fn text(&self, key: Key) -> String {
        self.experiment.read().get(key).into()
    }

    pub fn source(&self) -> String {
        KernelText::of(&self.experiment.read()).unpacked().unwrap_or_default()
    }

    pub fn settings(&self) -> Option<Settings> {
        self.reading().settings.clone().ok()
    }

    pub fn language(&self) -> Language {
        self.reading().language
    }

    /// The words of the visitor's API.
    pub fn terms(&self) -> &'static Terms {
        self.language().terms()
    }

    /// OpenCL sizes a launch in work-items, and the other APIs in groups. A kernel may have been given groups too.
    pub fn counts_groups(&self) -> bool {
        let experiment = self.experiment.read();
        self.language() != Language::OpenCl || (experiment.has_source() && experiment.extent_key() == Key::Groups)
    }

    /// Whether the source sets the local size, whatever the launch says.
    pub fn has_shader(&self) -> bool {
        self.language() == Language::Wgsl && self.experiment.read().has_source()
    }

    /// Such as `3`, or `3 of util.h`.
    pub fn line_name(&self, line: Line) -> NamedLine {
        self.headers.read_untracked().name(line)
    }

    /// A problem's message, after its line if it has one.
    pub fn located(&self, problem: &Problem) -> String {
        self.headers.read_untracked().at_line(problem.line, &problem.message)
    }
}
