//! Checks a course by running it: each reference passes, each starter fails, and each step's run gives the right choice.

use ndrange_course::{Activity, Course, Exercise, Mistake};
use ndrange_measure::Measurement;
use ndrange_protocol::{Ask, Doubt, first_failure};
use ndrange_text::sort_by_key;

use crate::check_exercise::{check_exercise, check_reference, passing_starter};
use crate::check_step::check_step;
use crate::leaks::leaks_in;

/// All its mistakes, in the order of their lines. The error says why the engine could not be asked.
pub async fn check_course(
    course: &Course,
    stored_runs: &[Measurement],
    engine: &impl Ask,
) -> Result<Vec<Mistake>, String> {
    let mut mistakes = course.mistakes.clone();
    for activity in course.own_activities() {
        match activity {
            Activity::Step(place) => mistakes.extend(check_step(course, place, stored_runs, engine).await),
            Activity::Exercise(index) => mistakes.extend(check_exercise(&course.exercises[index], engine).await?),
        }
    }
    mistakes.extend(leaks_in(course));
    sort_by_key(&mut mistakes, |mistake| mistake.line);
    Ok(mistakes)
}

/// The typical wrong answers that its exercises let through. A teacher may not mind them, so they stop nothing.
pub async fn doubts_about(course: &Course, engine: &impl Ask) -> Result<Vec<Mistake>, String> {
    let mut doubts = Vec::new();
    for exercise in course.own_exercises().filter(|exercise| exercise.rubric.expected.is_empty()) {
        for Doubt { line, message } in engine.doubt(exercise.shown_rubric(), &exercise.starter).await? {
            doubts.push(Mistake::at(exercise.lines.within("reference", line), message));
        }
    }
    Ok(doubts)
}

/// Why answers cannot be marked with this course, if that is so. Marks from a course with a mistake would be wrong.
pub async fn unfit_for_marking(course: &Course, engine: &impl Ask) -> Result<Option<String>, String> {
    let mut mistakes = course.mistakes.clone();
    for (prefix, exercise) in course.exercises.iter().flat_map(Exercise::versions) {
        mistakes.extend(check_reference(&prefix, exercise, engine).await?);
        let starter_grades = engine.grade(exercise.rubric_for(&exercise.starter), &exercise.starter).await?;
        if first_failure(&starter_grades).is_none() {
            mistakes.push(passing_starter(&prefix, exercise));
        }
    }
    if let Some(first) = mistakes.first() {
        return Ok(Some(format!("Nothing is marked, because the course has a mistake in {first}")));
    }
    if course.exercises.is_empty() {
        return Ok(Some("This course has no exercise to mark.".into()));
    }
    Ok(None)
}
