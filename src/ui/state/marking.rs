//! The files that a teacher has dropped, and their marks. The browser keeps the files, and the marks are made anew.

use futures::lock::Mutex;
use js_sys::JsString;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Course;
use ndrange_teaching::{MAX_CLASS, MarkedFile, compare_files, mark_file, unfit_for_marking};
use ndrange_text::{grouped, quoted, sort_by};

use super::kept_classes::{SubmittedFile, keep_class, kept_class};
use super::workers::Workers;
use crate::ui::browser::timing::{unless, until};

pub struct Marking {
    workers: &'static Workers,
    /// The name of the course whose files these are. It is held while they are being read or changed.
    course_name: Mutex<Option<String>>,
    pub files: RwSignal<Vec<SubmittedFile>>,
    /// Whether the files last only until the tab closes.
    pub is_unkept: RwSignal<bool>,
    /// One for each file that is done, in the same order. Its readers go over all of them, so they are told of new ones
    /// only in batches that grow with the class.
    pub marked: RwSignal<Vec<MarkedFile>>,
    /// It tells of each single file.
    advanced: Trigger,
    /// The course that they were marked against.
    pub course: RwSignal<Option<&'static Course>>,
    /// Why the marking has stopped short.
    pub trouble: RwSignal<Option<String>>,
    /// Whether that is a failure of the engine.
    has_failed: RwSignal<bool>,
    /// Counts starts and clearings. A marking goes on only while this is as it was at its start.
    starts: RwSignal<u32>,
}

impl Marking {
    pub fn new(workers: &'static Workers) -> Self {
        Self {
            workers,
            course_name: Mutex::new(None),
            files: RwSignal::default(),
            is_unkept: RwSignal::new(false),
            marked: RwSignal::default(),
            advanced: Trigger::new(),
            course: RwSignal::new(None),
            trouble: RwSignal::new(None),
            has_failed: RwSignal::new(false),
            starts: RwSignal::new(0),
        }
    }

    /// Shows the course's class, with the `added` files.
    pub fn open(&'static self, course: &'static Course, mut added: Vec<SubmittedFile>) {
        self.stop();
        if !self.is_against(course) {
            self.marked.set(Vec::new());
            self.course.set(Some(course));
        }
        spawn_local(async move {
            let mut course_name = self.course_name.lock().await;
            let last_name = course_name.replace(course.name.clone());
            if let Some(last_name) = last_name.as_ref().filter(|&name| *name != course.name) {
                added.extend(self.take_files_for(course, last_name).await);
            }
            // Another tab may have added files, or cleared the table.
            let kept = kept_class(&course.name).await;
            self.stop();
            let is_current = self.is_unkept.get_untracked() || kept.starts_with(&self.files.read_untracked());
            if last_name.as_ref() != Some(&course.name) || !is_current {
                self.files.set(Vec::new());
                self.marked.set(Vec::new());
                self.is_unkept.set(false);
            }
            self.add(kept);
            if !added.is_empty() {
                self.add(added);
                self.is_unkept.set(!keep_class(&course.name, &self.files.get_untracked()).await);
            }
            if let Some(name) = self.missing_course(course) {
                let name = quoted(&name);
                self.trouble.set(Some(format!("These files answer the course {name}. Drop your own copy of it here.")));
            } else if self.is_against(course) {
                self.start(course);
            }
        });
    }

    /// Files that came before their course have waited in the last course's class.
    async fn take_files_for(&self, course: &Course, last_name: &str) -> Vec<SubmittedFile> {
        let files =
            if self.is_unkept.get_untracked() { self.files.get_untracked() } else { kept_class(last_name).await };
        let (taken, rest): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.course().as_ref() == Some(&course.name));
        if taken.is_empty() {
            return taken;
        }
        // What is no hand-in at all goes with the only class that it can belong to.
        if rest.iter().all(|file| file.course().is_none()) {
            keep_class(last_name, &[]).await;
            return [taken, rest].concat();
        }
        keep_class(last_name, &rest).await;
        taken
    }

    /// The course that the files answer, if none of them answers this one.
    fn missing_course(&self, course: &Course) -> Option<String> {
        let files = self.files.read_untracked();
        let mut names = files.iter().filter_map(SubmittedFile::course);
        names.next().filter(|first| *first != course.name && names.all(|name| name != course.name))
    }

    /// A file that is there already is not added again.
    fn add(&self, mut files: Vec<SubmittedFile>) {
        let mut all = self.files.write();
        let mut known = Vec::from_iter(all.iter());
        sort_by(&mut known, Ord::cmp);
        files.retain(|file| known.binary_search(&file).is_err());
        if all.len() + files.len() > MAX_CLASS {
            let most = grouped(MAX_CLASS as u32);
            self.trouble.set(Some(format!("The page marks up to {most} files at a time, so these were not added.")));
            return;
        }
        all.extend(files);
    }

    pub fn may_try_again(&self) -> bool {
        self.has_failed.get() || self.marked.read().iter().any(MarkedFile::has_unchecked_answer)
    }

    /// Tries again the answers that could not be checked, and so all files from the first that has one.
    pub fn mark_again(&'static self, course: &'static Course) {
        self.stop();
        let first = self.marked.read_untracked().iter().position(MarkedFile::has_unchecked_answer);
        self.marked.write().truncate(first.unwrap_or(usize::MAX));
        self.start(course);
    }

    pub fn done_count(&self) -> usize {
        self.advanced.track();
        self.marked.read().len()
    }

    pub fn clear(&'static self) {
        self.stop();
        self.files.set(Vec::new());
        self.marked.set(Vec::new());
        self.is_unkept.set(false);
        spawn_local(async move {
            if let Some(name) = &*self.course_name.lock().await {
                keep_class(name, &[]).await;
            }
        });
    }

    fn stop(&self) {
        self.starts.update(|count| *count += 1);
        self.trouble.set(None);
        self.has_failed.set(false);
    }

    pub fn is_against(&self, course: &Course) -> bool {
        self.course.get_untracked().is_some_and(|in_use| std::ptr::eq(in_use, course))
    }

    /// Goes on with the files that are not done.
    fn start(&'static self, course: &'static Course) {
        self.starts.update(|count| *count += 1);
        let starts = self.starts;
        let start = self.starts.get_untracked();
        spawn_local(async move {
            let restarted = until(move || starts.get() != start);
            if let Some(Err(cause)) = unless(restarted, self.mark_the_rest(course, start)).await {
                self.trouble.set(Some(cause));
                self.has_failed.set(true);
            }
        });
    }

    async fn mark_the_rest(&self, course: &Course, start: u32) -> Result<(), String> {
        let engine = &self.workers.teaching;
        let next = || self.files.read_untracked().get(self.marked.read_untracked().len()).cloned();
        if next().is_some()
            && let Some(cause) = unfit_for_marking(course, engine).await?
        {
            self.trouble.set(Some(cause));
            return Ok(());
        }
        let mut shown = 0;
        while let Some(file) = next() {
            let marked = mark_file(course, file.name, file.text, engine).await;
            if self.starts.get_untracked() != start {
                break;
            }
            self.marked.write_untracked().push(marked);
            self.advanced.notify();
            let done = self.marked.read_untracked().len();
            if done == self.files.read_untracked().len() {
                compare_files(&mut self.marked.write(), |name| JsString::from(name).normalize("NFC").into());
            } else if done > shown + shown / 4 {
                shown = done;
                self.marked.notify();
            }
        }
        Ok(())
    }
}
