//! The visitor's kernels and answers. Each is stored by itself, so that two tabs never write over each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Course;
use ndrange_experiment::{ArgumentMemory, Experiment, Key, Language};
use ndrange_saved::{SavedKernel, Version};

use super::kernel_storage::{self, LARGE_BYTES, insert_by_time, stored_kernels};
use super::stored_data::StoredData;
use crate::ui::browser::timing::sleep;

/// A long kernel moves out of `localStorage` once it has not been edited for so long.
const REST_MS: u64 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    UnderWay,
    Failed,
}

pub struct SavedKernels {
    /// The one that was edited last comes first.
    pub kernels: RwSignal<Vec<SavedKernel>>,
    /// By ID, those that only this tab has so far.
    pub unsaved: RwSignal<BTreeMap<String, Saving>>,
    /// Those that Undo can bring back, with the latest last.
    pub deleted: RwSignal<Vec<SavedKernel>>,
    /// Their data stays in memory, since another tab may remove it from storage.
    data_of_deleted: StoredValue<Vec<Arc<str>>>,
    pub data: StoredData,
}

pub fn new_id() -> String {
    format!("{:x}", (js_sys::Math::random() * 2_f64.powi(52)) as u64)
}

impl SavedKernels {
    pub fn new(kernels: Vec<SavedKernel>) -> Self {
        Self {
            kernels: RwSignal::new(kernels),
            unsaved: RwSignal::default(),
            deleted: RwSignal::default(),
            data_of_deleted: StoredValue::default(),
            data: StoredData::default(),
        }
    }

    /// Stores apart the data that version 1 kept within its kernels, and finishes what a closed tab left undone.
    pub async fn tidy(&'static self) {
        kernel_storage::remove_unused_data().await;
        let versions = Vec::from_iter(self.kernels.read_untracked().iter().map(SavedKernel::version));
        for version in versions {
            let Some(kernel) = untrack(|| self.find(&|saved| saved.version() == version)) else { continue };
            let had_data_apart = kernel.stored_data().is_some();
            let kernel = self.with_large_data_apart(kernel);
            if !had_data_apart && let Some(name) = kernel.stored_data() {
                // The old copy is replaced only once the data is safe in its new place.
                if self.data.store(name).await && self.is_latest(&kernel) {
                    self.put(kernel);
                }
            } else if kernel.text().len() >= LARGE_BYTES
                && kernel_storage::last_written(&kernel.id).as_ref() == Some(&kernel)
            {
                kernel_storage::move_on(&kernel).await;
            }
        }
    }

    pub fn with_large_data_apart(&self, kernel: SavedKernel) -> SavedKernel {
        match kernel.data() {
            Some(text) if text.len() >= LARGE_BYTES => {
                let name = self.data.hold(text.into());
                kernel.with_stored_data(name)
            }
            _ => kernel,
        }
    }

    /// With its data, if that is in memory.
    pub fn experiment_of(&self, kernel: &SavedKernel) -> Experiment {
        let mut experiment = kernel.experiment();
        if let Some(text) = kernel.stored_data().and_then(|name| self.data.in_memory(name)) {
            experiment.set_shared_text(Key::Data, text);
        }
        experiment
    }

    pub fn get(&self, id: &str) -> Option<SavedKernel> {
        self.find(&|kernel| kernel.id == id)
    }

    /// The last kernel that answers no exercise.
    pub fn latest(&self) -> Option<SavedKernel> {
        self.find(&|kernel| kernel.exercise().is_none())
    }

    /// The last comes first.
    pub fn answers(&self, course: &Course, exercise: &str) -> Vec<SavedKernel> {
        self.kernels.read().iter().filter(|kernel| kernel.answers(course, exercise)).cloned().collect()
    }

    /// With no language, in any.
    pub fn latest_answer(&self, course: &Course, exercise: &str, language: Option<Language>) -> Option<SavedKernel> {
        let is_in_language =
            |kernel: &SavedKernel| language.is_none_or(|wanted| wanted == Language::of_source(&kernel.source()));
        self.find(&|kernel| kernel.answers(course, exercise) && is_in_language(kernel))
    }

    pub fn last_answered_in(&self) -> Language {
        self.find(&|kernel| kernel.exercise().is_some())
            .map_or(Language::OpenCl, |answer| Language::of_source(&answer.source()))
    }

    fn find(&self, is_wanted: &dyn Fn(&SavedKernel) -> bool) -> Option<SavedKernel> {
        self.kernels.read().iter().find(|kernel| is_wanted(kernel)).cloned()
    }

    /// Replaces the version that the edit started `from`. If that has changed since, or there is none, both are kept.
    pub fn save(
        &'static self,
        from: Option<&Version>,
        experiment: &Experiment,
        course: &Course,
        arguments: ArgumentMemory,
    ) -> Version {
        let now = js_sys::Date::now() as u64;
        let version = Version { id: new_id(), edited: now };
        let data = experiment.shared_text(Key::Data);
        let kernel = if data.len() < LARGE_BYTES {
            SavedKernel::new(version, experiment, arguments)
        } else {
            let without_data = experiment.clone().without(&[Key::Data]);
            SavedKernel::new(version, &without_data, arguments).with_stored_data(self.data.hold(data))
        };
        let mut kernel = kernel.in_course(course);
        // News of another tab's edit may still be on its way.
        let is_overtaken =
            |from: &Version| kernel_storage::last_written(&from.id).is_some_and(|last| last.edited > from.edited);
        let replaced =
            from.filter(|from| !is_overtaken(from)).and_then(|from| self.find(&|saved| saved.version() == *from));
        if let Some(old) = replaced.or_else(|| self.find(&|saved| saved.holds_the_same_as(&kernel))) {
            kernel.id = old.id;
            kernel.name = old.name;
            kernel.edited = now.max(old.edited + 1);
        }
        let version = kernel.version();
        self.put(kernel);
        version
    }

    pub fn rename(&'static self, id: &str, name: String) {
        if let Some(mut kernel) = self.get(id) {
            kernel.name = name;
            self.put(kernel);
        }
    }

    pub fn duplicate(&'static self, id: &str) {
        if let Some(mut copy) = self.get(id) {
            copy.name = format!("Copy of {}", copy.title());
            copy.id = new_id();
            self.put(copy);
        }
    }

    /// Adds a kernel from elsewhere, unless the same one is saved already. Says whether the browser now keeps it.
    pub fn import(&'static self, kernel: SavedKernel) -> bool {
        let mut kernel = self.with_large_data_apart(kernel);
        if self.find(&|saved| saved.holds_the_same_as(&kernel) && saved.name == kernel.name).is_none() {
            kernel.id = new_id();
            self.put(kernel);
        }
        self.unsaved.read().is_empty()
    }

    pub fn delete(&'static self, id: &str) {
        let Some(kernel) = self.get(id) else { return };
        self.deleted.write().push(kernel.clone());
        self.kernels.write().retain(|kernel| kernel.id != id);
        self.unsaved.write().remove(id);
        kernel_storage::remove_now(id);
        spawn_local(async move {
            kernel_storage::remove_moved_copy(&kernel.id).await;
            if let Some(name) = kernel.stored_data()
                && let Some(text) = self.data.load(name).await
            {
                self.data_of_deleted.write_value().push(text);
            }
        });
    }

    pub fn undo_delete(&'static self) {
        let last = self.deleted.write().pop();
        if let Some(kernel) = last {
            self.put(kernel);
        }
    }

    /// The kernel's own text is written before this returns, if `localStorage` has room.
    fn put(&'static self, kernel: SavedKernel) {
        let text = kernel.text();
        let is_large = text.len() >= LARGE_BYTES;
        let is_written = kernel_storage::write_now(&kernel.id, &text);
        let is_data_waiting = kernel.stored_data().is_some_and(|name| self.data.is_waiting(name));
        self.note(&kernel.id, (is_data_waiting || !is_written).then_some(Saving::UnderWay));
        insert_by_time(&mut self.kernels.write(), kernel.clone());
        spawn_local(async move {
            let has_data = match kernel.stored_data() {
                Some(name) => self.data.store(name).await,
                None => true,
            };
            let has_text = is_written || (self.is_latest(&kernel) && kernel_storage::move_on(&kernel).await);
            if !self.is_latest(&kernel) {
                return;
            }
            self.note(&kernel.id, (!has_data || !has_text).then_some(Saving::Failed));
            if is_written && is_large {
                sleep(REST_MS).await;
                if self.is_latest(&kernel) {
                    kernel_storage::move_on(&kernel).await;
                }
            } else if is_written && has_data {
                kernel_storage::remove_moved_copy(&kernel.id).await;
            }
        });
    }

    fn is_latest(&self, kernel: &SavedKernel) -> bool {
        let is_it = |saved: &SavedKernel| saved.version() == kernel.version() && saved.name == kernel.name;
        self.kernels.read_untracked().iter().any(is_it)
    }

    fn note(&self, id: &str, saving: Option<Saving>) {
        let mut unsaved = self.unsaved.write();
        match saving {
            Some(saving) => unsaved.insert(id.into(), saving),
            None => unsaved.remove(id),
        };
    }

    /// Takes in what other tabs have saved and deleted.
    pub fn reread(&'static self) {
        spawn_local(async move {
            let started = js_sys::Date::now() as u64;
            let mut kernels = stored_kernels().await;
            let is_ahead = |kernel: &&SavedKernel| {
                kernel.edited >= started || self.unsaved.read_untracked().contains_key(&kernel.id)
            };
            for kernel in self.kernels.read_untracked().iter().filter(is_ahead) {
                insert_by_time(&mut kernels, kernel.clone());
            }
            self.kernels.set(kernels);
        });
    }
}
