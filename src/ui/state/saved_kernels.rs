//! The visitor's kernels and answers. Each is stored by itself, so that two tabs never write over each other.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Course;
use ndrange_experiment::{ArgumentMemory, Experiment, Language};
use ndrange_saved::{SavedKernel, Version};

use crate::ui::browser::storage;

const KEY_PREFIX: &str = "ndrange-lab.kernel.";
/// A kernel of this size goes to IndexedDB.
const LARGE_BYTES: usize = 32_000;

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
}

pub async fn stored_kernels() -> Vec<SavedKernel> {
    let mut texts = if storage::has_large() { storage::all_large().await.unwrap_or_default() } else { Vec::new() };
    texts.extend(storage::starting_with(KEY_PREFIX));
    let mut kernels = Vec::new();
    for kernel in texts.iter().filter_map(|text| SavedKernel::read(text)) {
        insert_by_time(&mut kernels, kernel);
    }
    kernels
}

/// Keeps the latest first. It does nothing if the list has a later version of it.
fn insert_by_time(kernels: &mut Vec<SavedKernel>, kernel: SavedKernel) {
    kernels.retain(|saved| saved.id != kernel.id || saved.edited > kernel.edited);
    if kernels.iter().all(|saved| saved.id != kernel.id) {
        kernels.insert(kernels.partition_point(|saved| saved.edited > kernel.edited), kernel);
    }
}

pub fn new_id() -> String {
    format!("{:x}", (js_sys::Math::random() * 2_f64.powi(52)) as u64)
}

impl SavedKernels {
    pub fn new(kernels: Vec<SavedKernel>) -> Self {
        Self { kernels: RwSignal::new(kernels), unsaved: RwSignal::default(), deleted: RwSignal::default() }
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
        let mut kernel =
            SavedKernel::new(Version { id: new_id(), edited: now }, experiment, arguments).in_course(course);
        // News of another tab's edit may still be on its way.
        let is_overtaken = |from: &Version| {
            let stored = storage::get(&format!("{KEY_PREFIX}{}", from.id)).and_then(|text| SavedKernel::read(&text));
            stored.is_some_and(|stored| stored.edited > from.edited)
        };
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
    pub fn import(&'static self, mut kernel: SavedKernel) -> bool {
        if self.find(&|saved| saved.holds_the_same_as(&kernel) && saved.name == kernel.name).is_none() {
            kernel.id = new_id();
            self.put(kernel);
        }
        self.unsaved.read().is_empty()
    }

    pub fn delete(&'static self, id: &str) {
        if let Some(kernel) = self.get(id) {
            self.deleted.write().push(kernel);
        }
        self.kernels.write().retain(|kernel| kernel.id != id);
        self.unsaved.write().remove(id);
        let key = format!("{KEY_PREFIX}{id}");
        storage::remove(&key);
        remove_large(key);
    }

    pub fn undo_delete(&'static self) {
        let last = self.deleted.write().pop();
        if let Some(kernel) = last {
            self.put(kernel);
        }
    }

    fn put(&'static self, kernel: SavedKernel) {
        let version = kernel.version();
        let key = format!("{KEY_PREFIX}{}", kernel.id);
        let text = kernel.text();
        insert_by_time(&mut self.kernels.write(), kernel);
        if text.len() < LARGE_BYTES {
            let is_kept = storage::set(&key, &text);
            if is_kept {
                remove_large(key);
            }
            self.note(version, is_kept);
            return;
        }
        self.unsaved.write().insert(version.id.clone(), Saving::UnderWay);
        spawn_local(async move {
            let is_kept = storage::set_large(&key, Some(&text)).await.is_ok();
            if self.kernels.read_untracked().iter().any(|kernel| kernel.version() == version) {
                if is_kept {
                    storage::remove(&key);
                }
                self.note(version, is_kept);
            }
        });
    }

    fn note(&self, Version { id, .. }: Version, is_kept: bool) {
        let mut unsaved = self.unsaved.write();
        if is_kept {
            unsaved.remove(&id);
        } else {
            unsaved.insert(id, Saving::Failed);
        }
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

fn remove_large(key: String) {
    if storage::has_large() {
        spawn_local(async move {
            let _ = storage::set_large(&key, None).await;
        });
    }
}
