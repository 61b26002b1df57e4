//! The visitor's way through the lessons: the open step, their prediction, and their saved progress.

use leptos::prelude::*;
use ndrange_lab_core::experiment::Experiment;
use ndrange_lab_core::lessons::{LESSONS, Place, Progress, Show, Term, glossary};

use super::lab::Lab;
use super::schedule::Model;
use super::studies::Studies;
use super::widgets::{self, block, button, fold_opener, live, span, table, text};

const STORAGE_KEY: &str = "ndrange-lab.progress";

#[derive(Clone, Copy)]
pub struct Course {
    pub lab: Lab,
    pub studies: Studies,
    pub model: Model,
    pub place: Memo<Option<Place>>,
    /// The choice made at a step; empty if the visitor only asked to see the run.
    pub predicted: RwSignal<Option<(Place, &'static str)>>,
    pub progress: RwSignal<Progress>,
}

/// `None` if storage is blocked, or holds something that this release cannot read and so must not overwrite.
fn saved() -> Option<(web_sys::Storage, Progress)> {
    let storage = window().local_storage().ok()??;
    let progress =
        storage.get_item(STORAGE_KEY).ok()?.map_or(Some(Progress::default()), |text| Progress::read(&text))?;
    Some((storage, progress))
}

impl Course {
    pub fn new(lab: Lab) -> Self {
        let studies = Studies::new(lab);
        Self {
            lab,
            studies,
            model: Model::new(lab, studies),
            place: Memo::new(move |_| lab.experiment.read().place()),
            predicted: RwSignal::new(None),
            progress: RwSignal::new(saved().map(|(_, progress)| progress).unwrap_or_default()),
        }
    }

    pub fn prediction(self) -> Option<&'static str> {
        self.predicted.get().filter(|(place, _)| Some(*place) == self.place.get()).map(|(_, choice)| choice)
    }

    /// Whether results are hidden, so as not to give a prediction away.
    pub fn is_veiled(self) -> bool {
        self.place.get().is_some() && self.prediction().is_none()
    }

    pub fn show(self) -> Show {
        self.place.get().map_or(Show::Grid, |place| place.step().show())
    }

    pub fn open(self, place: Place) {
        self.studies.cancel();
        self.predicted.set(None);
        self.lab.replace(Experiment::at(place));
        // The button that was pressed is gone, so the keyboard moves on to the new step.
        request_animation_frame(|| {
            use wasm_bindgen::JsCast;
            if let Ok(Some(heading)) = document().query_selector(".lesson h2") {
                let _ = heading.unchecked_into::<web_sys::HtmlElement>().focus();
            }
        });
    }

    pub fn leave(self) {
        self.lab.replace(self.lab.experiment.with_untracked(Experiment::without_lesson));
    }

    pub fn predict(self, place: Place, choice: &'static str) {
        let first = untrack(|| self.is_veiled());
        self.predicted.set(Some((place, choice)));
        match place.step().show() {
            _ if !first => {}
            Show::Study(study) => self.studies.start(study),
            Show::Grid | Show::Schedule => self.lab.rerun(),
        }
    }

    /// Merges with what is saved, since another tab may have added to it.
    pub fn complete(self, place: Place) {
        self.progress.update(|progress| {
            progress.add(place);
            if let Some((storage, elsewhere)) = saved() {
                progress.merge(elsewhere);
                let _ = storage.set_item(STORAGE_KEY, &progress.text());
            }
        });
    }
}

/// The questions that people come with, each one click from its lesson.
pub fn questions(course: Course) -> AnyView {
    live(move || {
        let question = |(lesson, found): (usize, &ndrange_lab_core::lessons::Lesson)| {
            Some(button("question", found.question?, move || course.open(Place { lesson, step: 0 })))
        };
        let asked = block("asked", LESSONS.iter().enumerate().filter_map(question).collect());
        let mut more = super::workbench::openers(course.lab);
        more.extend([fold_opener("lessons", "All lessons"), fold_opener("measure", "Measure your GPU")]);
        let more = block("more", more);
        course
            .place
            .get()
            .is_none()
            .then(|| view! { <nav class="questions" aria-label="Lessons">{asked} {more}</nav> }.into_any())
    })
}

pub fn lessons_fold(course: Course) -> AnyView {
    let list = live(move || {
        let progress = course.progress.get();
        let entry = |lesson: usize| {
            let steps: Vec<_> = Place::all().filter(|place| place.lesson == lesson).collect();
            let done = steps.iter().filter(|&&place| progress.has(place)).count();
            let resume = steps.iter().copied().find(|&place| !progress.has(place)).unwrap_or(steps[0]);
            let title = button("link", format!("{lesson}. {}", LESSONS[lesson].title), move || course.open(resume));
            block(
                "entry",
                vec![
                    title,
                    span(
                        if done == steps.len() { "strong" } else { "faint" },
                        format!("{done} of {} done", steps.len()),
                    ),
                ],
            )
        };
        Some(block("syllabus", (0..LESSONS.len()).map(entry).collect()))
    });
    widgets::fold("lessons", "Lessons", "Predict, run, and see why. Start at 0 if GPUs are new to you", vec![list])
}

pub fn glossary_fold() -> AnyView {
    let row = |Term { opencl, cuda, webgpu, meaning }| {
        ("", vec![span("strong", opencl), text(cuda), text(webgpu), text(meaning)])
    };
    let terms =
        table("Glossary", ["OpenCL", "CUDA", "WebGPU", "Meaning"].map(text).into(), glossary().map(row).collect());
    widgets::fold("glossary", "Glossary", "Each term in the three vocabularies", vec![terms])
}
