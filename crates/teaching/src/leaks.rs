//! Finds the lesson steps that would carry an exercise's solution into the student's copy.

use ndrange_course::{Course, Exercise, LessonStep, Mistake};
use ndrange_experiment::Key;
use ndrange_text::{quoted, without_comments};

pub fn leaks_in(step: &LessonStep, course: &Course) -> Vec<Mistake> {
    let shown = [step.setup.get(&Key::Source), step.setup.get(&Key::Baseline), step.code.as_ref()];
    let shown = Vec::from_iter(shown.into_iter().flatten().map(|listing| squeezed(&without_comments(listing))));
    let mut mistakes = Vec::new();
    for exercise in course.own_exercises().filter(|exercise| !step.gives_away.contains(&exercise.name)) {
        if exercise.versions().any(|(_, version)| shown.iter().any(|listing| has_solution(listing, version))) {
            let name = &exercise.name;
            let message = format!(
                "This step shows the solution of the exercise {}, and students get its listing. If that is meant, add \
                 “gives away: {name}”.",
                quoted(name)
            );
            mistakes.push(Mistake::at(step.lines.first(), message));
        }
    }
    mistakes
}

fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}

/// Whether it has the whole reference, or a longer one's every statement that the starter lacks.
fn has_solution(listing: &str, exercise: &Exercise) -> bool {
    let [reference, starter] =
        [&exercise.rubric.reference, &exercise.starter].map(|code| squeezed(&without_comments(code)));
    let added = reference.split_inclusive([';', '{']).filter(|statement| !starter.contains(statement));
    let added = Vec::from_iter(
        added.map(|statement| statement.trim_start_matches('}')).filter(|statement| !statement.is_empty()),
    );
    // A single statement, such as a barrier that is to be added, may stand in any kernel.
    let has_all_that_is_added = added.len() > 1 && added.iter().all(|statement| listing.contains(statement));
    !reference.is_empty() && (listing.contains(&reference) || has_all_that_is_added)
}
