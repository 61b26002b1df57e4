//! When a teacher's course comes in a new edition, the answers that solved the old one are graded again.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, Exercise};
use ndrange_experiment::Language;
use ndrange_protocol::{Ask, first_failure};

use super::current_course::CurrentCourse;
use super::saved_kernels::SavedKernels;
use super::saved_progress::SavedProgress;
use super::workers::Workers;

#[derive(Clone, Copy)]
pub struct Editions {
    pub current_course: &'static CurrentCourse,
    pub saved_progress: &'static SavedProgress,
    pub saved_kernels: &'static SavedKernels,
    pub workers: &'static Workers,
}

impl Editions {
    pub fn start(self) {
        let Self { current_course, saved_progress, .. } = self;
        Effect::new(move || {
            let course = current_course.course.get();
            saved_progress.outdated.set(Vec::new());
            spawn_local(async move {
                for exercise in course.own_exercises().filter(|_| !course.is_built_in) {
                    let still_passes = self.still_passes(course, exercise).await;
                    if !std::ptr::eq(current_course.course.get_untracked(), course) {
                        return;
                    }
                    match still_passes {
                        Some(true) => saved_progress.solve(course, exercise),
                        Some(false) => saved_progress.outdated.write().push(course.saved_name(&exercise.name)),
                        None => {}
                    }
                }
            });
        });
    }

    /// `None` unless it was solved in another edition, and there is a saved answer to go by.
    async fn still_passes(self, course: &Course, exercise: &Exercise) -> Option<bool> {
        let Self { saved_progress, saved_kernels, workers, .. } = self;
        let name = course.saved_name(&exercise.name);
        let is_of_another = saved_progress
            .work
            .with_untracked(|work| work.is_solved(&name) && work.edition(&name) != Some(&exercise.edition()));
        if !is_of_another {
            return None;
        }
        let answers = untrack(|| saved_kernels.answers(course, &exercise.name));
        for answer in &answers {
            let source = answer.source();
            let rubric = exercise.closest_to(Language::of_source(&source)).shown_rubric();
            if first_failure(&workers.teaching.grade(&rubric, &source).await.ok()?).is_none() {
                return Some(true);
            }
        }
        (!answers.is_empty()).then_some(false)
    }
}
