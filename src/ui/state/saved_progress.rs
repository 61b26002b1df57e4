//! The visitor's progress in the lessons and exercises, as the browser keeps it.

use leptos::prelude::*;
use ndrange_course::{Activity, Course, Exercise, Progress};
use ndrange_experiment::ArgumentMemory;
use ndrange_saved::{SavedKernel, Version, Work};

use super::saved_kernels::SavedKernels;
use crate::ui::browser::storage;

const PROGRESS: &str = "ndrange-lab.progress";
const WORK: &str = "ndrange-lab.work";

pub struct SavedProgress {
    /// The lesson steps that were answered.
    pub steps: RwSignal<Progress>,
    /// The exercises that were solved, and the hints that were shown.
    pub work: RwSignal<Work>,
    /// The saved names of the open course's exercises that were solved, but not as they are now.
    pub outdated: RwSignal<Vec<String>>,
    /// Whether some of it lasts only until the tab closes.
    pub has_failed: RwSignal<bool>,
}

/// `None` if storage holds something that this release cannot read, and so must not overwrite.
fn stored<T: Default>(key: &str, read: fn(&str) -> Option<T>) -> Option<T> {
    match storage::get(key) {
        Some(text) => read(&text),
        None => Some(T::default()),
    }
}

impl SavedProgress {
    pub fn new() -> Self {
        let saved_progress = Self {
            steps: RwSignal::default(),
            work: RwSignal::default(),
            outdated: RwSignal::default(),
            has_failed: RwSignal::new(false),
        };
        saved_progress.reread();
        saved_progress
    }

    /// Takes in what other tabs have saved.
    pub fn reread(&self) {
        self.steps.write().merge(stored(PROGRESS, Progress::read).unwrap_or_default());
        self.work.write().merge(&stored(WORK, Work::read).unwrap_or_default());
    }

    pub fn update_steps(&self, change: impl FnOnce(&mut Progress)) {
        self.reread();
        self.steps.update(change);
        let is_readable = stored(PROGRESS, Progress::read).is_some();
        self.note(is_readable && storage::set(PROGRESS, &self.steps.read_untracked().text()));
    }

    pub fn update_work(&self, change: impl FnOnce(&mut Work)) {
        self.work.update(change);
        let Some(mut merged) = stored(WORK, Work::read) else {
            self.note(false);
            return;
        };
        merged.merge(&self.work.read_untracked());
        self.note(storage::set(WORK, &merged.text()));
    }

    fn note(&self, is_kept: bool) {
        self.has_failed.update(|has_failed| *has_failed |= !is_kept);
    }

    /// Turns the first release's draft and answers into saved kernels.
    pub fn migrate_first_release(&self, saved_kernels: &'static SavedKernels) {
        let Some(mut work) = stored(WORK, Work::read) else { return };
        for (name, experiment) in work.texts_to_carry() {
            let kernel =
                SavedKernel::new(Version { id: name.clone(), edited: 0 }, &experiment, ArgumentMemory::default());
            if untrack(|| saved_kernels.import(kernel)) {
                work.mark_carried(&name);
                storage::set(WORK, &work.text());
            }
        }
    }

    pub fn is_done(&self, course: &Course, activity: Activity) -> bool {
        match activity {
            Activity::Step(place) => self.steps.read().has(course, place),
            Activity::Exercise(index) => self.is_solved(course, &course.exercises[index].name),
        }
    }

    pub fn is_solved(&self, course: &Course, exercise: &str) -> bool {
        let name = course.saved_name(exercise);
        self.work.read().is_solved(&name) && !self.outdated.read().contains(&name)
    }

    pub fn is_outdated(&self, course: &Course, activity: Activity) -> bool {
        let Activity::Exercise(index) = activity else { return false };
        self.outdated.read().contains(&course.saved_name(&course.exercises[index].name))
    }

    pub fn solve(&self, course: &Course, exercise: &Exercise) {
        let name = course.saved_name(&exercise.name);
        self.outdated.write().retain(|other| *other != name);
        self.update_work(|work| {
            work.solve(&name);
            work.set_edition(&name, &exercise.edition());
        });
    }
}
