//! Edits to a kernel's source and to its headers. A text that replaces a whole one leaves the old one saved.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, KernelText, Key, Language, Origin, Setting, View};
use ndrange_launch::write_sizes;

use super::autosave::Autosave;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;

/// The value of `answerOf` for an answer that came in a link, which does not say whose it is.
pub const NAMELESS: &str = "-";
const USUAL_GROUP: &str = "64";
const MOST_REPLACED_KEPT: usize = 4;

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

    /// A text that replaces the whole source is another kernel.
    pub(super) fn replace_source(&self, source: &str) {
        let old = self.current.experiment.get();
        let mut experiment = old.clone().with_another_kernel(source);
        if let Some(earlier) = self.undone_kernel(&experiment, source) {
            experiment = earlier.with_keys_of(&old, &Key::OF_FRAME);
            self.autosave.arguments.write_value().forget_layout();
        }
        if experiment.get(Key::AnswerOf) == NAMELESS {
            experiment = experiment.without(&[Key::AnswerOf]);
        }
        self.suit_language(&mut experiment, old.language());
        self.replaced.update_value(|replaced| {
            replaced.push(old);
            if replaced.len() > MOST_REPLACED_KEPT {
                replaced.remove(0);
            }
        });
        self.autosave.detach();
        self.edits.carry_over(true, experiment);
        self.edits.start_typing(Key::Source);
    }

    /// A kernel whose very text comes back gets its launch and its arguments back, unless the visitor has typed others.
    fn undone_kernel(&self, replacement: &Experiment, source: &str) -> Option<Experiment> {
        let is_untouched =
            replacement.origin(Setting::Extent) == Origin::Guess && replacement.typed_arguments().is_empty();
        if replacement.view() != View::Code || !replacement.has_source() || !is_untouched {
            return None;
        }
        let has_source = |kernel: &&Experiment| KernelText::of(kernel).unpacked().as_deref() == Ok(source);
        let earlier = self.replaced.read_value().iter().rfind(has_source).cloned()?;
        // The pictures that the visitor has brought since must not go.
        (earlier.shared_text(Key::Data) == replacement.shared_text(Key::Data)).then_some(earlier)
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
