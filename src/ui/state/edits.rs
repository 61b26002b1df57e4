//! Edits to the experiment. Each is saved, and written into the address.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Language, Origin, Setting, Spec, Suggestion};
use ndrange_launch::{Ids, write_sizes};
use ndrange_protocol::Report;

use super::autosave::Autosave;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::history::History;
use super::slot::Slot;

/// Keystrokes in one field make one history entry, until a pause this long.
const TYPING_PAUSE_MS: f64 = 1000.0;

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
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    history: &'static History,
    last_keystroke: StoredValue<Option<Keystroke>>,
    /// As it was when the typed arguments last followed the parameters.
    shown_launch: StoredValue<Option<ShownLaunch>>,
    /// The experiment as the page last amended it.
    amended: StoredValue<Option<Experiment>>,
}

impl Edits {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
        history: &'static History,
    ) -> Self {
        Self {
            current,
            current_course,
            run,
            autosave,
            history,
            last_keystroke: StoredValue::new(None),
            shown_launch: StoredValue::new(None),
            amended: StoredValue::new(None),
        }
    }

    /// An edit of the visitor's. `is_new_entry` says whether Back is to undo it by itself.
    pub fn change(&self, is_new_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        self.change_from(Origin::Typed, is_new_entry, edit);
    }

    /// What the edit changes is noted as coming from `origin`.
    pub fn change_from(&self, origin: Origin, is_new_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        let mut edited = self.current.experiment.get_untracked();
        edit(&mut edited);
        untrack(|| self.replace_with_edit(self.credited(edited, origin), is_new_entry));
    }

    pub(super) fn credited(&self, edited: Experiment, origin: Origin) -> Experiment {
        let before = self.current.experiment.get();
        let mut edited = edited.with_keys_of(&before, &[Key::AnswerOf, Key::Origins]);
        if !give_same_run(&edited, &before) {
            edited.release_guesses();
            edited.credit_changes(&before, origin);
        }
        edited
    }

    /// For an experiment that has seen to its origins itself, as those from `survival.rs` have.
    pub fn carry_over(&self, is_new_entry: bool, changed: Experiment) {
        untrack(|| self.replace_with_edit(changed, is_new_entry));
    }

    /// A change that the page makes after an edit. It shares that edit's history entry, and does not end the typing.
    pub(super) fn amend(&self, changed: Experiment) {
        let last_keystroke = self.last_keystroke.get_value();
        self.carry_over(false, changed);
        self.last_keystroke.set_value(last_keystroke);
        self.amended.set_value(Some(self.current.experiment.get_untracked()));
    }

    /// Whether the last change was the page's own, such as a guess.
    pub fn was_amended(&self) -> bool {
        self.amended.read_value().as_ref() == Some(&*self.current.experiment.read_untracked())
    }

    /// Every edit ends here.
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

    pub(super) fn type_change(&self, field: Key, edit: impl FnOnce(&mut Experiment)) {
        let now = js_sys::Date::now();
        let last = self.last_keystroke.get_value();
        let continues = last.is_some_and(|last| last.field == field && now - last.at_ms < TYPING_PAUSE_MS);
        self.change(!continues, edit);
        self.start_typing(field);
    }

    /// The next keystrokes in this field join the present history entry.
    pub(super) fn start_typing(&self, field: Key) {
        self.last_keystroke.set_value(Some(Keystroke { field, at_ms: js_sys::Date::now() }));
    }

    /// The next keystroke starts a new history entry.
    pub(super) fn end_typing(&self) {
        self.last_keystroke.set_value(None);
    }

    pub fn set(&self, key: Key, text: impl Into<String>) {
        self.change(true, |experiment| experiment.set(key, text));
    }

    pub fn accept(&self, suggestion: &Suggestion) {
        if !suggestion.spells_out_guesses() {
            return self.change(true, |experiment| experiment.apply(suggestion));
        }
        // The values are another guess, and so the next edit is free to replace them.
        self.end_typing();
        self.current.experiment.update(|experiment| experiment.apply(suggestion));
        untrack(|| {
            self.history.note_place();
            self.history.write_address(true);
        });
    }

    pub fn type_into(&self, key: Key, text: String) {
        self.type_change(key, self.sizing(key, text));
        // Typing the very size that was there makes it the visitor's too.
        let mut experiment = self.current.experiment.get_untracked();
        let size = Setting::of_launch_key(key);
        if Key::OF_LAUNCH.contains(&key) && experiment.origin(size) != Origin::Typed {
            experiment.release_guesses();
            experiment.mark_as_typed(size);
            self.amend(experiment);
        }
    }

    pub fn set_size(&self, key: Key, text: String) {
        self.change(true, self.sizing(key, text));
    }

    /// The edit that sets `key`. The other size stays as it is shown, even if it was given in another API's terms.
    fn sizing(&self, key: Key, text: String) -> impl FnOnce(&mut Experiment) + use<> {
        let counts_groups = untrack(|| self.current.counts_groups());
        let extent = if counts_groups { Key::Groups } else { Key::Global };
        let is_respelled = counts_groups || self.current.experiment.read_untracked().extent_key() != extent;
        let keeps_both = is_respelled && [extent, Key::Local].contains(&key);
        let shown = untrack(|| [extent, Key::Local].map(|key| (key, self.run.size_text(key))));
        move |experiment| {
            for (key, text) in shown {
                if keeps_both && !text.is_empty() {
                    experiment.set(key, text);
                }
            }
            // Only OpenCL's form has a work_dim. Elsewhere one would cut typed axes off unseen.
            if keeps_both && experiment.language() != Language::OpenCl && !experiment.get(Key::Dim).is_empty() {
                experiment.set(Key::Dim, "");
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

    pub fn guess_launch_again(&self) {
        let mut experiment = self.current.experiment.get_untracked();
        experiment.release_guesses();
        self.carry_over(true, experiment.without_launch());
    }

    pub fn switch_api(&self, api: Language) {
        self.carry_over(true, self.current.experiment.get_untracked().in_api(api));
    }

    /// `None` goes back to the guess.
    pub fn set_argument(&self, slot: &Slot, spec: Option<Spec>) {
        self.type_change(Key::Args, |experiment| slot.set(experiment, spec));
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
            let mut experiment = self.current.experiment.get();
            experiment.set_arguments(&moved);
            self.amend(self.credited(experiment, Origin::Typed));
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

fn give_same_run(one: &Experiment, other: &Experiment) -> bool {
    let pairs = |experiment: &Experiment| {
        experiment.clone().without(&Key::OF_DISPLAY).without(&[Key::Origins, Key::View, Key::Data]).pairs()
    };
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
