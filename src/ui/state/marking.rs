//! The files that a teacher has dropped, and their marks. None of it is kept once the tab closes.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Course;
use ndrange_teaching::{MAX_CLASS, MarkedFile, mark_file, note_namesakes, unfit_for_marking};
use ndrange_text::grouped;

use super::workers::Workers;
use crate::ui::browser::timing::{unless, until};

#[derive(PartialEq)]
pub struct SubmittedFile {
    pub name: String,
    /// The error says why it has none.
    pub text: Result<String, String>,
}

pub struct Marking {
    workers: &'static Workers,
    pub files: RwSignal<Vec<Arc<SubmittedFile>>>,
    /// One for each file that is done, in the same order. Its readers go over all of them, so they are told of new ones
    /// only in batches that grow with the class.
    pub marked: RwSignal<Vec<MarkedFile>>,
    /// It tells of each single file.
    advanced: Trigger,
    /// The course that they were marked against.
    pub course: RwSignal<Option<&'static Course>>,
    /// Why the marking has stopped short.
    pub trouble: RwSignal<Option<String>>,
    /// Counts starts and clearings. A marking goes on only while this is as it was at its start.
    starts: RwSignal<u32>,
}

impl Marking {
    pub fn new(workers: &'static Workers) -> Self {
        Self {
            workers,
            files: RwSignal::default(),
            marked: RwSignal::default(),
            advanced: Trigger::new(),
            course: RwSignal::new(None),
            trouble: RwSignal::new(None),
            starts: RwSignal::new(0),
        }
    }

    /// A file that is there already is not added again.
    pub fn add(&'static self, files: Vec<SubmittedFile>, course: &'static Course) {
        if self.files.read_untracked().len() + files.len() > MAX_CLASS {
            let most = grouped(MAX_CLASS as u32);
            self.trouble.set(Some(format!("The page marks up to {most} files at a time, so these were not added.")));
            return;
        }
        for file in files {
            if self.files.read_untracked().iter().all(|other| **other != file) {
                self.files.write().push(file.into());
            }
        }
        self.mark_against(course);
    }

    pub fn done_count(&self) -> usize {
        self.advanced.track();
        self.marked.read().len()
    }

    pub fn clear(&self) {
        self.starts.update(|count| *count += 1);
        self.files.set(Vec::new());
        self.marked.set(Vec::new());
        self.trouble.set(None);
    }

    pub fn is_against(&self, course: &Course) -> bool {
        self.course.get_untracked().is_some_and(|in_use| std::ptr::eq(in_use, course))
    }

    /// Goes on with the files that are not done. For another course, that is all of them.
    pub fn mark_against(&'static self, course: &'static Course) {
        if !self.is_against(course) {
            self.marked.set(Vec::new());
            self.course.set(Some(course));
        }
        self.trouble.set(None);
        self.starts.update(|count| *count += 1);
        let starts = self.starts;
        let start = self.starts.get_untracked();
        spawn_local(async move {
            let restarted = until(move || starts.get() != start);
            if let Some(Err(cause)) = unless(restarted, self.mark_the_rest(course, start)).await {
                self.trouble.set(Some(cause));
            }
        });
    }

    async fn mark_the_rest(&self, course: &Course, start: u32) -> Result<(), String> {
        let engine = &self.workers.teaching;
        let next = || self.files.read_untracked().get(self.marked.read_untracked().len()).cloned();
        if next().is_some()
            && let Some(cause) = unfit_for_marking(course, engine).await?
        {
            return Err(cause);
        }
        let mut shown = 0;
        while let Some(file) = next() {
            let marked = mark_file(course, file.name.clone(), file.text.clone(), engine).await;
            if self.starts.get_untracked() != start {
                break;
            }
            self.marked.write_untracked().push(marked);
            self.advanced.notify();
            let done = self.marked.read_untracked().len();
            if done == self.files.read_untracked().len() {
                note_namesakes(&mut self.marked.write());
            } else if done > shown + shown / 4 {
                shown = done;
                self.marked.notify();
            }
        }
        Ok(())
    }
}
