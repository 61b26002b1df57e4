//! Finds the lesson steps that would carry an exercise's solution into the student's copy.

use ndrange_course::{Activity, Course, Exercise, Mistake};
use ndrange_experiment::Key;
use ndrange_text::{quoted, without_comments};

pub fn leaks_in(course: &Course) -> Vec<Mistake> {
    let solutions = Vec::from_iter(course.own_exercises().map(|exercise| {
        (&exercise.name, Vec::from_iter(exercise.versions().map(|(_, version)| Solution::of(version))))
    }));
    let mut mistakes = Vec::new();
    for activity in course.own_activities() {
        let Activity::Step(place) = activity else { continue };
        let step = course.step(place);
        let shown = [step.setup.get(&Key::Source), step.setup.get(&Key::Baseline), step.code.as_ref()];
        let shown = Vec::from_iter(shown.into_iter().flatten().map(|listing| squeezed(listing)));
        for (name, versions) in solutions.iter().filter(|(name, _)| !step.gives_away.contains(name)) {
            if versions.iter().any(|solution| shown.iter().any(|listing| solution.is_in(listing))) {
                let message = format!(
                    "This step shows the solution of the exercise {}, and students get its listing. If that is meant, add \
                     “gives away: {name}”.",
                    quoted(name)
                );
                mistakes.push(Mistake::at(step.lines.first(), message));
            }
        }
    }
    mistakes
}

/// Without its comments and its spaces.
fn squeezed(code: &str) -> String {
    without_comments(code).split_whitespace().collect()
}

struct Solution {
    reference: String,
    /// The reference's statements that the starter lacks.
    added: Vec<String>,
}

impl Solution {
    fn of(exercise: &Exercise) -> Self {
        let reference = squeezed(&exercise.rubric.reference);
        let starter = squeezed(&exercise.starter);
        let added = reference.split_inclusive([';', '{']).filter(|statement| !starter.contains(statement));
        let added = added.map(|statement| statement.trim_start_matches('}')).filter(|statement| !statement.is_empty());
        Self { added: added.map(String::from).collect(), reference }
    }

    fn is_in(&self, listing: &str) -> bool {
        // A single statement, such as a barrier that is to be added, may stand in any kernel.
        let has_all_that_is_added =
            self.added.len() > 1 && self.added.iter().all(|statement| listing.contains(statement));
        !self.reference.is_empty() && (listing.contains(&self.reference) || has_all_that_is_added)
    }
}
