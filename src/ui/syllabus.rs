//! The ways into the lessons, and the glossary.

use leptos::prelude::*;
use ndrange_lab_core::content::{Content, Lesson, Place, Term};

use super::course::Course;
use super::widgets::{self, block, button, fold_opener, live, span, table, text};
use super::workbench::openers;

/// The questions that people come with, each one click from its lesson.
pub fn questions(course: Course) -> AnyView {
    let content = course.lab.content;
    live(move || {
        let question = |(lesson, found): (usize, &Lesson)| {
            Some(button("question", found.question.as_ref()?, move || course.open(Place { lesson, step: 0 })))
        };
        let asked = block("asked", content.lessons.iter().enumerate().filter_map(question).collect());
        let mut more = openers(course.lab);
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
    let content = course.lab.content;
    let list = live(move || {
        let progress = course.progress.get();
        let entry = |lesson: usize| {
            let steps: Vec<_> = content.places().filter(|place| place.lesson == lesson).collect();
            let done = steps.iter().filter(|&&place| progress.has(content, place)).count();
            let resume = steps.iter().copied().find(|&place| !progress.has(content, place)).unwrap_or(steps[0]);
            let title =
                button("link", format!("{lesson}. {}", content.lessons[lesson].title), move || course.open(resume));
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
        Some(block("syllabus", (0..content.lessons.len()).map(entry).collect()))
    });
    widgets::fold("lessons", "Lessons", "Predict, run, and see why. Start at 0 if GPUs are new to you", vec![list])
}

pub fn glossary_fold(content: &Content) -> AnyView {
    let row = |Term { opencl, cuda, webgpu, meaning }: &Term| {
        ("", vec![span("strong", opencl), text(cuda), text(webgpu), text(meaning)])
    };
    let terms = table(
        "Glossary",
        ["OpenCL", "CUDA", "WebGPU", "Meaning"].map(text).into(),
        content.glossary.iter().map(row).collect(),
    );
    widgets::fold("glossary", "Glossary", "Each term in the three vocabularies", vec![terms])
}
