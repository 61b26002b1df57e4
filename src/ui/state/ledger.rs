//! The small things that the browser keeps: progress in the lessons and exercises, and the devices that were pasted.

use leptos::prelude::*;
use ndrange_course::{Activity, Course, Progress};
use ndrange_experiment::ArgumentMemory;
use ndrange_saved::{SavedKernel, Version, Work};

use super::shelf::Shelf;
use crate::ui::browser::storage;

const PROGRESS: &str = "ndrange-lab.progress";
const WORK: &str = "ndrange-lab.work";
const DEVICES: &str = "ndrange-lab.devices";

pub struct Ledger {
    pub progress: RwSignal<Progress>,
    pub work: RwSignal<Work>,
    /// Each as the keys of a link.
    pub devices: RwSignal<Vec<String>>,
    /// Whether some of it lasts only until the tab closes.
    pub has_failed: RwSignal<bool>,
}

/// `None` if storage holds something that this release cannot read, and so must not overwrite.
fn stored<T: Default>(key: &str, read: fn(&str) -> Option<T>) -> Option<T> {
    storage::get(key).map_or(Some(T::default()), |text| read(&text))
}

impl Ledger {
    pub fn new() -> Self {
        let ledger = Self {
            progress: RwSignal::default(),
            work: RwSignal::default(),
            devices: RwSignal::default(),
            has_failed: RwSignal::new(false),
        };
        ledger.reread();
        ledger
    }

    /// Takes in what other tabs have saved.
    pub fn reread(&self) {
        self.progress.write().merge(stored(PROGRESS, Progress::read).unwrap_or_default());
        self.work.write().merge(&stored(WORK, Work::read).unwrap_or_default());
        self.list_devices(storage::get(DEVICES).unwrap_or_default().lines());
    }

    pub fn update_progress(&self, change: impl FnOnce(&mut Progress)) {
        self.reread();
        self.progress.update(change);
        let is_kept = stored(PROGRESS, Progress::read).is_some()
            && storage::set(PROGRESS, &self.progress.read_untracked().text());
        self.note(is_kept);
    }

    pub fn update_work(&self, change: impl FnOnce(&mut Work)) {
        self.work.update(change);
        let merged = stored(WORK, Work::read).map(|mut all| {
            all.merge(&self.work.read_untracked());
            all
        });
        self.note(merged.is_some_and(|all| storage::set(WORK, &all.text())));
    }

    pub fn add_device(&self, link: &str) {
        self.reread();
        self.list_devices(link.lines());
        self.note(storage::set(DEVICES, &self.devices.read_untracked().join("\n")));
    }

    fn list_devices(&self, links: std::str::Lines) {
        let mut devices = self.devices.write();
        for link in links.map(String::from) {
            if !devices.contains(&link) {
                devices.push(link);
            }
        }
    }

    fn note(&self, is_kept: bool) {
        self.has_failed.update(|has_failed| *has_failed |= !is_kept);
    }

    /// Turns the first release's draft and answers into saved kernels.
    pub fn carry_first_release(&self, shelf: &'static Shelf) {
        let Some(mut work) = stored(WORK, Work::read) else { return };
        for (name, experiment) in work.texts_to_carry() {
            let kernel =
                SavedKernel::new(Version { id: name.clone(), edited: 0 }, &experiment, ArgumentMemory::default());
            if untrack(|| shelf.take_in(kernel)) {
                work.mark_carried(&name);
                storage::set(WORK, &work.text());
            }
        }
    }

    pub fn is_done(&self, course: &Course, activity: Activity) -> bool {
        match activity {
            Activity::Step(place) => self.progress.read().has(course, place),
            Activity::Exercise(place) => self.is_solved(course, &course.exercises[place].name),
        }
    }

    pub fn is_solved(&self, course: &Course, exercise: &str) -> bool {
        self.work.read().is_solved(&course.saved_name(exercise))
    }
}
