//! Where the visitor has been: the browser's history, and what each of the page's places showed last.

use leptos::prelude::*;
use ndrange_course::Exercise;
use ndrange_experiment::{Experiment, Key, Language, Mode, View};
use ndrange_saved::Version;

use super::address::{Address, Entry};
use super::autosave::Autosave;
use super::connection::Connection;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use crate::ui::browser::storage;

/// An address names a larger kernel instead of holding it, so that typing stays quick.
pub(super) const LARGE_BYTES: usize = 50_000;
/// Escaping can make it three times as long, and Chromium takes an address of 2 MiB.
const MAX_ADDRESS_BYTES: usize = 650_000;
/// The tab keeps these two, so that a reload in one place does not lose what another showed.
const LAST_LAUNCH: &str = "ndrange-lab.last-launch";
const LAST_KERNEL: &str = "ndrange-lab.last-kernel";
const LAST_COURSE: &str = "ndrange-lab.last-course";

pub struct History {
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    connection: &'static Connection,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    pub(super) address: Address,
    /// What Explore showed last.
    pub(super) last_launch: StoredValue<Experiment>,
    /// What Code showed last.
    pub(super) last_kernel: StoredValue<Option<(Experiment, Option<Version>)>>,
    /// The keys of the course that Learn showed last.
    pub(super) last_course: StoredValue<Experiment>,
}

impl History {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        connection: &'static Connection,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
    ) -> Self {
        let last_kernel = storage::get_for_tab(LAST_KERNEL).map(|state| Entry::of_state(&state, String::new()));
        let last_kernel =
            last_kernel.map(|entry| (Experiment::from_link(&entry.exact).without(&Key::OF_FRAME), entry.version));
        Self {
            current,
            current_course,
            connection,
            run,
            autosave,
            address: Address::default(),
            last_launch: StoredValue::new(Experiment::from_link(
                &storage::get_for_tab(LAST_LAUNCH).unwrap_or_default(),
            )),
            last_kernel: StoredValue::new(last_kernel),
            last_course: StoredValue::new(Experiment::from_link(&storage::get(LAST_COURSE).unwrap_or_default())),
        }
    }

    /// Remembers what the present place shows, for when the visitor comes back to it.
    pub(super) fn note_place(&self) {
        let experiment = self.current.experiment.get().without(&Key::OF_FRAME);
        match experiment.view() {
            View::Explore | View::Gpu => self.set_last_launch(experiment.without_kernel()),
            View::Code => self.last_kernel.set_value(Some((experiment, self.autosave.version.get()))),
            View::Learn => {
                let keys = Experiment::default().with_keys_of(&experiment, &Key::OF_COURSE);
                if self.current_course.missing.read().is_none() && keys != *self.last_course.read_value() {
                    storage::set(LAST_COURSE, &keys.link());
                    self.last_course.set_value(keys);
                }
            }
        }
    }

    pub(super) fn set_last_launch(&self, launch: Experiment) {
        storage::set_for_tab(LAST_LAUNCH, &launch.link());
        self.last_launch.set_value(launch);
    }

    /// The experiment in the form that gives others the same run. An exercise keeps its answer only if asked to.
    pub fn portable(&self, with_answer: bool) -> Experiment {
        let mut experiment = self.current.experiment.get();
        let course = self.current_course.course.get();
        let is_as_taught = Key::OF_LAUNCH.iter().chain(&Key::OF_KERNEL).all(|&key| !experiment.gives(key));
        // A step that is as it was taught runs on the recipient's own device, as it does from its lesson.
        if course.place_of(&experiment).is_some() && is_as_taught {
            return experiment.without_origins();
        }
        if !with_answer && let Some(exercise) = course.exercise(experiment.get(Key::Exercise)) {
            experiment = without_answer(experiment, exercise);
        } else if let Some(output) = self.run.fresh_output() {
            experiment = experiment.with_guesses_spelled_out(&output.report.specs);
        }
        experiment.drop_unused_files();
        if !self.connection.is_connecting() {
            experiment = experiment.with_limits_spelled_out(self.connection.group_limits());
        }
        experiment.without_origins()
    }

    pub(super) fn write_address(&self, is_new_entry: bool) {
        let experiment = self.current.experiment.get();
        let version = self.autosave.version.get();
        // In a frame, entries would pile up in the embedding page's Back button.
        let is_new_entry = is_new_entry && experiment.mode() != Some(Mode::Embed);
        let most_bytes = if version.is_some() { LARGE_BYTES } else { MAX_ADDRESS_BYTES };
        let entry = if experiment.size() > most_bytes {
            let of_view = [Key::Item, Key::ShownAs, Key::ShownWidth, Key::Exercise, Key::AnswerOf];
            let kept = [&of_view[..], &Key::OF_FRAME, &Key::OF_COURSE].concat();
            let mut short = Experiment::default().with_keys_of(&experiment, &kept);
            short.set(Key::Saved, version.as_ref().map_or("none", |version| &version.id));
            short = short.in_view(experiment.view());
            Entry { shown: short.clone().without_origins().link(), exact: short.link(), version }
        } else {
            Entry { shown: self.portable(false).link(), exact: experiment.link(), version }
        };
        if experiment.view() == View::Code {
            storage::set_for_tab(LAST_KERNEL, &entry.state());
        }
        self.address.write(entry, is_new_entry);
    }
}

/// The launch that an exercise opens with is left to the recipient's page, since each language has another.
fn without_answer(mut experiment: Experiment, exercise: &Exercise) -> Experiment {
    let language = experiment.language();
    let is_shown = |launch: &&Experiment| {
        launch.has_sizes_of(&experiment) && launch.typed_arguments() == experiment.typed_arguments()
    };
    let own_launch = exercise.closest_to(language).rubric.launches.first().filter(is_shown);
    experiment = experiment.without(&[Key::Source, Key::SourceZ]);
    if let Some(launch) = own_launch {
        let is_as_set = |key: &Key| experiment.get(*key) == launch.get(*key);
        let of_model = Vec::from_iter([Key::SubgroupWidth, Key::SectorBytes].into_iter().filter(is_as_set));
        experiment = experiment.without(&Key::OF_LAUNCH).without(&Key::OF_KERNEL).without(&of_model);
    }
    if language != Language::OpenCl || own_launch.is_none() {
        experiment.set(Key::Language, language.key());
    }
    experiment
}
