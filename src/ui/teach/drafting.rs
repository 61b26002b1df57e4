//! "Make this an exercise" and "Make this a lesson step".

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, CoursePage, MAX_COURSE_BYTES};
use ndrange_saved::CourseOrigin;
use ndrange_teaching::{new_course, with_exercise, with_step};

use crate::ui::state::{Store, new_id};

#[derive(Clone, Copy, PartialEq)]
pub enum Draft {
    Exercise,
    ExerciseWithBudget,
    Step,
}

pub fn blank_course() -> String {
    new_course(&new_id().chars().take(6).collect::<String>())
}

/// Adds what is on screen to the course that was last written or opened from a file, and opens that in the editor.
pub fn add_draft(Store { current, workers, navigation, content, courses, notice, .. }: &'static Store, draft: Draft) {
    let experiment = current.experiment.get_untracked();
    let target = courses.find(|saved| saved.origin == CourseOrigin::Here && saved.field("expected").is_none());
    let course = Course::read(&target.as_ref().map_or_else(blank_course, |saved| saved.file.clone()), &content.course);
    notice.set(Some("Running it, to draft from the result…".into()));
    spawn_local(async move {
        let text = if draft == Draft::Step {
            with_step(&course, &experiment, &workers.teaching).await
        } else {
            let has_budget = draft == Draft::ExerciseWithBudget;
            with_exercise(&course, &experiment, &content.builtins, has_budget, &workers.teaching).await
        };
        match text {
            Ok(text) if text.len() > MAX_COURSE_BYTES => {
                notice.set(Some("With this kernel and its data, the course would pass its limit of 1 MiB.".into()));
            }
            Ok(text) => {
                notice.set(None);
                let keys = courses.save(target.map(|saved| saved.version()).as_ref(), &text).keys();
                navigation.open(Course { keys, ..course }.link_to(CoursePage::Write));
            }
            Err(cause) => notice.set(Some(cause)),
        }
    });
}
