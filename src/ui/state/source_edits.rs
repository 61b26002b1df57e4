//! Edits to a kernel's source and to its headers. A text that replaces a whole one leaves the old one saved.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, KernelText, Key, Language, Origin, Setting};
use ndrange_launch::write_sizes;

use super::autosave::Autosave;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;

/// The value of `answerOf` for an answer that came in a link, which does not say whose it is.
pub const NAMELESS: &str = "-";
const USUAL_GROUP: &str = "64";
const MOST_REPLACED_KEPT: usize = 8;

pub struct SourceEdits {
    pub(super) current: &'static CurrentExperiment,
    pub(super) current_course: &'static CurrentCourse,
    pub(super) run: &'static CurrentRun,
    pub(super) autosave: &'static Autosave,
    pub(super) edits: &'static Edits,
    /// The kernels that a text has replaced, for the editor's Undo. The latest is last.
    pub(super) replaced: StoredValue<Vec<Experiment>>,
}

impl SourceEdits {
    /// An edit within the source.
    pub fn type_source(&self, source: String) {
        self.edits.type_change(Key::Source, |experiment| {
            let old_language = experiment.language();
            *experiment = std::mem::take(experiment).without(&[Key::SourceZ, Key::Saved]);
            experiment.set(Key::Source, source);
            untrack(|| self.suit_language(experiment, old_language));
        });
    }

    /// An edit that leaves a kernel's head and little else. It is still that kernel, and the old text stays saved.
    pub fn rewrite_body(&self, source: String) {
        self.autosave.detach();
        self.edits.end_typing();
        self.type_source(source);
    }

    /// A text that replaces the whole source is another kernel, unless it is an edited copy. Says whether it is one.
    pub(super) fn replace_source(&self, source: &str) -> bool {
        let mut old = self.current.experiment.get();
        // A text that follows an emptied editor replaces the text before.
        if old.was_emptied()
            && let Some(before) = self.replaced.read_value().iter().rfind(|kernel| kernel.has_source())
        {
            old = old.with_keys_of(before, &[Key::Source, Key::SourceZ]);
        }
        let is_edited_copy = old.is_edited_copy(source);
        let mut experiment = old.clone().with_another_kernel(source);
        if experiment.get(Key::AnswerOf) == NAMELESS && !is_edited_copy && experiment.has_source() {
            experiment = experiment.without(&[Key::AnswerOf]);
        }
        self.suit_language(&mut experiment, old.language());
        self.put_in_place(experiment);
        is_edited_copy
    }

    /// For Undo and Redo: a kernel that was replaced comes back with all that it had. Says whether there was one.
    pub fn bring_back(&self, source: &str) -> bool {
        let has_source = |kernel: &&Experiment| KernelText::of(kernel).unpacked().as_deref() == Ok(source);
        let earlier = self.replaced.read_value().iter().rfind(has_source).cloned();
        let Some(earlier) = earlier else { return false };
        untrack(|| {
            self.autosave.arguments.write_value().forget_layout();
            self.put_in_place(earlier.with_keys_of(&self.current.experiment.get(), &Key::OF_FRAME));
        });
        self.current.openings.update(|count| *count += 1);
        true
    }

    fn put_in_place(&self, experiment: Experiment) {
        self.replaced.update_value(|replaced| {
            replaced.push(self.current.experiment.get());
            if replaced.len() > MOST_REPLACED_KEPT {
                replaced.remove(0);
            }
        });
        self.autosave.detach();
        self.edits.carry_over(true, experiment);
        self.edits.start_typing(Key::Source);
    }

    /// Each language has its own launches for an exercise, and only a shader brings its own local size.
    pub(super) fn suit_language(&self, experiment: &mut Experiment, old_language: Language) {
        let language = experiment.language();
        if language == old_language {
            return;
        }
        if let Some(exercise) = self.current_course.course.get().exercise(experiment.get(Key::Exercise)) {
            let launch = exercise.closest_to(language).rubric.launches[0].clone();
            *experiment = launch.with_keys_of(experiment, &[Key::Source, Key::Mode, Key::AnswerOf, Key::Origins]);
        } else if old_language == Language::Wgsl
            && experiment.extent_key() == Key::Groups
            && matches!(experiment.origin(Setting::Local), Origin::Typed | Origin::Link)
            && self.current.has_shader()
        {
            experiment.set(Key::Local, self.last_local_size().unwrap_or(USUAL_GROUP.into()));
        }
    }

    /// Only a report knows a shader's workgroup size, and the first may not have come yet.
    fn last_local_size(&self) -> Option<String> {
        let plan = self.run.output.get()?.report.range.clone()?.plan;
        Some(write_sizes(&plan.local()[..plan.dim()]))
    }

    pub fn type_header(&self, name: String, text: String) {
        let mut headers = self.current.headers.get_untracked();
        headers.0.insert(name, text);
        self.edits.type_change(Key::Files, |experiment| experiment.set_headers(&headers));
    }

    pub fn replace_header(&self, name: String, text: String) {
        if self.current.headers.read_untracked().0.get(&name).is_some_and(|old| !old.trim().is_empty()) {
            self.autosave.detach();
            self.edits.end_typing();
        }
        self.type_header(name, text);
    }

    /// Makes the answer on screen, which was another's, the visitor's own.
    pub fn adopt_answer(&self) {
        let mut experiment = self.current.experiment.get_untracked().without(&[Key::AnswerOf]);
        experiment.set_origin(Setting::Source, Origin::Typed);
        self.autosave.detach();
        self.edits.carry_over(true, experiment);
        self.edits.save_now();
    }
}
