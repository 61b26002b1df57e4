//! Ties the kernel on screen to the saved kernel that its edits go into.

use leptos::prelude::*;
use ndrange_experiment::ArgumentMemory;
use ndrange_saved::Version;

use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::saved_kernels::SavedKernels;

pub struct Autosave {
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    saved_kernels: &'static SavedKernels,
    /// The saved version that the next edit replaces.
    pub version: RwSignal<Option<Version>>,
    /// What was typed for parameters that the kernel has lost, or that now hold something else. It is saved too.
    pub arguments: StoredValue<ArgumentMemory>,
}

impl Autosave {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        saved_kernels: &'static SavedKernels,
    ) -> Self {
        Self { current, current_course, saved_kernels, version: RwSignal::new(None), arguments: StoredValue::default() }
    }

    /// Leaves the saved kernel as it is. The next edit is saved as a new one.
    pub fn detach(&self) {
        self.version.set(None);
    }

    /// An emptied editor lets go of its kernel, which stays as it last was.
    pub(super) fn save(&self) {
        let experiment = self.current.experiment.get();
        if !experiment.has_source() {
            self.detach();
            return;
        }
        let replaced = self.version.get();
        let course = self.current_course.course.get();
        let saved = self.saved_kernels.save(replaced.as_ref(), &experiment, course, self.arguments.get_value());
        self.version.set(Some(saved));
    }
}
