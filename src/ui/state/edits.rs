//! Edits to the experiment. Each is saved, and written into the address.

use leptos::prelude::*;
use ndrange_course::Content;
use ndrange_experiment::{Experiment, Key, Language, Spec, Suggestion};
use ndrange_launch::{Ids, write_sizes};
use ndrange_protocol::Report;

use super::autosave::Autosave;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::history::History;
use super::launch_guess::LaunchGuess;
use super::slot::Slot;

/// Keystrokes in one field make one history entry, until a pause this long.
const TYPING_PAUSE_MS: f64 = 1000.0;
const USUAL_GROUP: &str = "64";

/// They change what is shown of a run, and not the run.
const DISPLAY_KEYS: [Key; 7] =
    [Key::Item, Key::Colour, Key::ShownAs, Key::ShownWidth, Key::Mode, Key::Report, Key::View];

#[derive(Clone, Copy)]
struct Keystroke {
    field: Key,
    at_ms: f64,
}

/// Which of a sequence's launches is on screen.
#[derive(Clone, Copy, PartialEq)]
pub struct ShownLaunch {
    pub index: usize,
    pub count: usize,
}

impl ShownLaunch {
    pub fn of(experiment: &Experiment) -> Self {
        let count = experiment.entries().len();
        Self { index: experiment.shown_among(count), count }
    }
}

pub struct Edits {
    content: &'static Content,
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    history: &'static History,
    launch_guess: &'static LaunchGuess,
    last_keystroke: StoredValue<Option<Keystroke>>,
    /// As it was when the typed arguments last followed the parameters.
    shown_launch: StoredValue<Option<ShownLaunch>>,
}

impl Edits {
    pub fn new(
        content: &'static Content,
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
        history: &'static History,
        launch_guess: &'static LaunchGuess,
    ) -> Self {
        Self {
            content,
            current,
            current_course,
            run,
            autosave,
            history,
            launch_guess,
            last_keystroke: StoredValue::new(None),
            shown_launch: StoredValue::new(None),
        }
    }

    /// Every edit comes through here. `is_new_entry` says whether Back is to undo it by itself.
    pub fn change(&self, is_new_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        let mut edited = self.current.experiment.get_untracked();
        edit(&mut edited);
        untrack(|| self.replace_with_edit(edited, is_new_entry));
    }

    fn replace_with_edit(&self, edited: Experiment, is_new_entry: bool) {
        let before = self.current.experiment.get();
        // An edit that puts another launch in place stays within its course and its frame.
        let mut kept = vec![Key::Report];
        if edited.course_key().is_none() {
            kept.extend_from_slice(&Key::OF_COURSE);
        }
        let course = self.current_course.course.get();
        let mut after = course.attach(edited.with_keys_of(&before, &kept).in_view(before.view()));
        let changes_the_run = !give_same_run(&after, &before);
        let is_worth_saving = self.autosave.version.read().is_some() || changes_visitors_work(&before, &after);
        if changes_the_run {
            after.release_guesses();
        }
        self.end_typing();
        self.current.experiment.set(after);
        if changes_the_run && is_worth_saving {
            self.autosave.save();
        }
        self.history.note_place();
        self.history.write_address(is_new_entry);
    }

    fn type_change(&self, field: Key, edit: impl FnOnce(&mut Experiment)) {
        let now = js_sys::Date::now();
        let last = self.last_keystroke.get_value();
        let continues = last.is_some_and(|last| last.field == field && now - last.at_ms < TYPING_PAUSE_MS);
        self.change(!continues, edit);
        self.last_keystroke.set_value(Some(Keystroke { field, at_ms: now }));
    }

    /// The next keystroke starts a new history entry.
    pub(super) fn end_typing(&self) {
        self.last_keystroke.set_value(None);
    }

    pub fn set(&self, key: Key, text: impl Into<String>) {
        self.change(true, |experiment| experiment.set(key, text));
    }

    pub fn accept(&self, suggestion: &Suggestion) {
        self.change(true, |experiment| experiment.apply(suggestion));
    }

    pub fn type_into(&self, key: Key, text: String) {
        self.type_change(key, self.sizing(key, text));
    }

    pub fn set_size(&self, key: Key, text: String) {
        self.change(true, self.sizing(key, text));
    }

    /// The edit that sets `key`. Where groups are counted, the other size stays as it is shown.
    fn sizing(&self, key: Key, text: String) -> impl FnOnce(&mut Experiment) + use<> {
        let keeps_both = matches!(key, Key::Groups | Key::Local) && untrack(|| self.current.counts_groups());
        let shown = untrack(|| [Key::Groups, Key::Local].map(|key| (key, self.run.size_text(key))));
        move |experiment| {
            for (key, text) in shown {
                if keeps_both && !text.is_empty() {
                    experiment.set(key, text);
                }
            }
            experiment.set(key, text);
        }
    }

    /// The launch keeps its number of work-items.
    pub fn regroup(&self, local: &[u64]) {
        let global = untrack(|| self.run.plan()).map(|plan| write_sizes(&plan.launch().global[..plan.dim()]));
        self.change(true, |experiment| {
            if let Some(global) = global
                && experiment.extent_key() == Key::Groups
            {
                experiment.set(Key::Global, global);
            }
            experiment.set(Key::Local, write_sizes(local));
        });
    }

    /// Spells the same launch for another API, without what that API lacks.
    pub fn switch_api(&self, language: Language) {
        let plan = untrack(|| self.run.plan());
        let is_opencl = language == Language::OpenCl;
        self.change(true, |experiment| {
            remove(experiment, &[Key::Offset, Key::Fit, Key::NonUniform, Key::Dim]);
            experiment.set(Key::Language, if is_opencl { "" } else { language.key() });
            if let Some(plan) = plan {
                let (key, count) = if is_opencl { (Key::Global, plan.extent()) } else { (Key::Groups, plan.groups()) };
                experiment.set(key, write_sizes(&count[..plan.dim()]));
                experiment.set(Key::Local, write_sizes(&plan.largest_group()[..plan.dim()]));
            }
        });
    }

    /// A text that replaces the whole source is another kernel, so the old one stays saved.
    pub fn type_source(&self, source: String, replaces_all: bool) {
        if replaces_all {
            self.autosave.detach();
        }
        let workgroup = untrack(|| self.shader_workgroup());
        let is_another_kernel = replaces_all && !untrack(|| self.keeps_its_kernels(&source));
        self.type_change(Key::Source, |experiment| {
            let old_language = experiment.language();
            if is_another_kernel {
                self.drop_old_kernels_setup(experiment, &source);
            }
            remove(experiment, &[Key::SourceZ, Key::Saved]);
            experiment.set(Key::Source, source);
            // Only a shader brings its own local size.
            if let Some(local) = workgroup
                && experiment.language() != Language::Wgsl
            {
                let was_guessed = self.launch_guess.is_launch_of(experiment);
                experiment.set(Key::Local, local);
                if was_guessed {
                    self.launch_guess.remember(experiment.clone().without(&Key::OF_KERNEL));
                }
            }
            // Each language has its own launches for an exercise.
            let course = self.current_course.course.get_untracked();
            if let Some(exercise) = course.exercise(experiment.get(Key::Exercise))
                && experiment.language() != old_language
            {
                let launch = exercise.closest_to(experiment.language()).rubric.launches[0].clone();
                *experiment = launch.with_keys_of(experiment, &[Key::Source, Key::Mode]);
            }
        });
        self.launch_guess.allow();
    }

    /// The local size as text, if the source on screen is a shader.
    fn shader_workgroup(&self) -> Option<String> {
        let plan = self.run.plan()?;
        if !self.current.has_shader() {
            return None;
        }
        // Only a report knows a shader's workgroup size, and the first may not have come yet.
        Some(match plan.local() {
            [1, 1, 1] if self.run.outcome.read_untracked().is_none() => USUAL_GROUP.into(),
            local => write_sizes(&local[..plan.dim()]),
        })
    }

    /// A source that was edited elsewhere and pasted back keeps its launches and files, if the first line of each
    /// kernel is as it was.
    fn keeps_its_kernels(&self, source: &str) -> bool {
        let old_source = self.current.source();
        let outcome = self.run.outcome.get();
        let kernels = outcome.as_ref().map_or(&[][..], |outcome| &outcome.report.kernels);
        let is_kept = |name: &String| {
            let first_line = old_source.lines().find(|line| line.contains(&format!(" {name}(")));
            first_line.is_some_and(|line| source.contains(line.trim()))
        };
        let experiment = self.current.experiment.read();
        let has_setup = experiment.is_sequence() || experiment.get(Key::Args).contains("\"file\"");
        has_setup && !kernels.is_empty() && kernels.iter().all(is_kept)
    }

    /// Removes what belongs to the kernel that `source` is about to replace.
    fn drop_old_kernels_setup(&self, experiment: &mut Experiment, source: &str) {
        // The gallery's launch and data were chosen for the gallery's kernel.
        let bare = experiment.clone().without(&DISPLAY_KEYS);
        let mut gallery = self.content.gallery.iter().chain(&self.content.translations);
        if gallery.any(|kernel| kernel.experiment.clone().without(&DISPLAY_KEYS) == bare) {
            *experiment = Experiment::from_link("global=1024").with_keys_of(experiment, &[Key::Mode]);
        }
        // An exercise keeps its launches. Others outlast only a text that still has all of its kernels.
        let is_in_source = |name: &String| source.contains(&format!("{}(", name.split('<').next().unwrap_or_default()));
        let launches = experiment.entries();
        let has_all_kernels =
            !launches.is_empty() && launches.iter().all(|launch| launch.get(&Key::Kernel).is_some_and(is_in_source));
        let is_exercise = !experiment.get(Key::Exercise).is_empty();
        remove(experiment, &[Key::Kernel, Key::Language, Key::SharedBytes]);
        if !is_exercise && !has_all_kernels {
            remove(experiment, &Key::OF_SEQUENCE);
        }
    }

    /// `None` goes back to the guess.
    pub fn set_argument(&self, slot: &Slot, spec: Option<Spec>) {
        self.type_change(Key::Args, |experiment| slot.set(experiment, spec));
    }

    pub fn type_header(&self, name: String, text: String) {
        let mut headers = self.current.headers.get_untracked();
        headers.0.insert(name, text);
        self.type_change(Key::Files, |experiment| experiment.set_headers(&headers));
    }

    /// Keeps each typed argument with its parameter, when an edit has changed the kernel's parameters.
    pub(super) fn follow_parameters(&self, report: &Report) {
        let memory = self.autosave.arguments;
        // Another kernel on screen may only be another launch, with arguments of its own.
        let shown =
            self.current.experiment.with(|experiment| experiment.is_sequence().then(|| ShownLaunch::of(experiment)));
        if self.shown_launch.get_value() != shown {
            self.shown_launch.set_value(shown);
            memory.write_value().forget_layout();
        }
        let Some(kernel) = &report.kernel else { return };
        if memory.read_value().is_for(kernel, &report.parameters) {
            return;
        }
        let typed = self.current.experiment.read().typed_arguments();
        let moved = memory.write_value().rearrange(typed.clone(), kernel, &report.parameters);
        if moved != typed && typed.iter().chain(&moved).any(Option::is_some) {
            self.change(false, |experiment| experiment.set_arguments(&moved));
        }
    }

    pub fn select(&self, position: Ids) {
        let id = self.run.trace.read_untracked().as_ref().map(|trace| trace.range.id_at(position));
        if let Some(id) = id {
            self.select_id(id);
        }
    }

    pub fn select_id(&self, id: Ids) {
        let dim = untrack(|| self.current.reading().dim.clamp(1, 3)) as usize;
        self.change(false, |experiment| experiment.set(Key::Item, write_sizes(&id.map(u64::from)[..dim])));
    }

    /// Saves the kernel on screen without waiting for an edit, as for one that came from a file.
    pub fn save_now(&self) {
        untrack(|| {
            self.autosave.save();
            self.history.note_place();
            self.history.write_address(false);
        });
    }

    /// Saves the kernel on screen for good, as for a solution. Further edits are saved beside it.
    pub fn save_for_good(&self) {
        untrack(|| {
            self.autosave.save();
            self.autosave.detach();
            self.history.write_address(false);
        });
    }
}

fn remove(experiment: &mut Experiment, keys: &[Key]) {
    *experiment = std::mem::take(experiment).without(keys);
}

fn give_same_run(one: &Experiment, other: &Experiment) -> bool {
    let pairs = |experiment: &Experiment| experiment.clone().without(&DISPLAY_KEYS).without(&[Key::Data]).pairs();
    pairs(one) == pairs(other) && one.shared_text(Key::Data) == other.shared_text(Key::Data)
}

fn changes_visitors_work(before: &Experiment, after: &Experiment) -> bool {
    let differs = |key: Key| after.get(key) != before.get(key);
    // An exercise supplies its own arguments, so only its source is the visitor's work.
    if !after.get(Key::Exercise).is_empty() {
        return differs(Key::Source);
    }
    [Key::Source, Key::Files, Key::Options, Key::Buffers, Key::Launches].into_iter().any(differs)
        || (!after.gives(Key::Launches) && differs(Key::Args))
}
