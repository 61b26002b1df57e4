//! Checks an exercise by grading its reference, its starter and its wrong answers.
//!
//! A `prefix` is what the names of a translation's fields start with, such as `cuda `. The original's is empty.

use ndrange_course::{Exercise, Mistake};
use ndrange_experiment::{Key, Spec};
use ndrange_protocol::{Ask, Expectation, Failure, Reason, first_failure, read_specs};
use ndrange_text::quoted;

pub async fn check_exercise(original: &Exercise, engine: &impl Ask) -> Result<Vec<Mistake>, String> {
    let mut mistakes = Vec::new();
    for (prefix, exercise) in original.versions() {
        // Nothing can be held against a reference that fails.
        if let Some(mistake) = check_reference(&prefix, exercise, engine).await? {
            mistakes.push(mistake);
            continue;
        }
        mistakes.extend(check_starter(&prefix, exercise, engine).await?);
        mistakes.extend(check_wrong_answers(exercise, engine).await?);
    }
    Ok(mistakes)
}

pub async fn check_reference(prefix: &str, exercise: &Exercise, engine: &impl Ask) -> Result<Option<Mistake>, String> {
    if !exercise.rubric.expected.is_empty() {
        return Ok(check_expected_results(prefix, exercise));
    }
    let grades = engine.grade(&exercise.rubric, &exercise.rubric.reference).await?;
    let Some((launch, failure)) = first_failure(&grades) else { return Ok(None) };
    let launch_line = exercise.launch_lines()[launch];
    let message = format!("The {prefix}reference fails on the launch in line {launch_line}. {}", failure.cause);
    Ok(Some(Mistake::at(line_to_blame(prefix, exercise, launch, failure), message)))
}

/// A student's copy has no reference to run, but its expected results must be readable.
fn check_expected_results(prefix: &str, exercise: &Exercise) -> Option<Mistake> {
    let rubric = &exercise.rubric;
    let lines = exercise.lines.all(&format!("{prefix}expected"));
    for ((packed, launch), line) in rubric.expected.iter().zip(&rubric.launches).zip(lines) {
        if let Err(cause) = Expectation::unpacked(packed, launch) {
            return Some(Mistake::at(line, cause));
        }
    }
    None
}

/// The line of the course that most likely makes the reference fail on the launch with this index.
fn line_to_blame(prefix: &str, exercise: &Exercise, launch: usize, failure: &Failure) -> usize {
    let lines = &exercise.lines;
    if failure.line.is_some() {
        return lines.within(&format!("{prefix}reference"), listing_line(failure));
    }
    match failure.reason {
        Reason::OverBudget => {
            let broken_budget = failure.budget.and_then(|index| lines.all("budget").get(index).copied());
            broken_budget.unwrap_or(lines.of("budget"))
        }
        Reason::NoLocalMemory => lines.of("needs"),
        Reason::MissingCall => lines.of("calls"),
        _ => {
            let arguments = exercise.rubric.launches[launch].get(Key::Args);
            let are_readable = read_specs::<Vec<Option<Spec>>>(Key::Args, arguments).is_ok();
            if are_readable { exercise.launch_lines()[launch] } else { lines.of(&format!("{prefix}args")) }
        }
    }
}

/// The number of a failure's line within its listing. `None` if it lies in a header.
fn listing_line(failure: &Failure) -> Option<u32> {
    failure.line.as_ref().filter(|line| line.header.is_none()).map(|line| line.number)
}

pub fn passing_starter(prefix: &str, exercise: &Exercise) -> Mistake {
    let doubt = if exercise.rubric.tolerance > 0.0 { " The tolerance may be larger than the results." } else { "" };
    let message = format!("The {prefix}starter already passes, so students have nothing to do.{doubt}");
    Mistake::at(exercise.lines.of(&format!("{prefix}starter")), message)
}

async fn check_starter(prefix: &str, exercise: &Exercise, engine: &impl Ask) -> Result<Option<Mistake>, String> {
    let grades = engine.grade(exercise.rubric_for(&exercise.starter), &exercise.starter).await?;
    // It must fail on a launch that students see.
    let shown_grades = &grades[..grades.len().saturating_sub(exercise.marking_launches).max(1)];
    let Some((_, failure)) = first_failure(shown_grades) else { return Ok(Some(passing_starter(prefix, exercise))) };

    let field = format!("{prefix}starter");
    let reason = failure.reason.name();
    let cause = &failure.cause;
    Ok(match exercise.lines.all("starter fails").first() {
        Some(&line) if failure.reason != exercise.starter_fails => {
            Some(Mistake::at(line, format!("The {field} fails for another reason, which is {reason}. {cause}")))
        }
        None if failure.is_of_the_source() && !exercise.is_a_port() => {
            let message = format!(
                "The {field} does not run as the reference does. {cause} If that is meant, add “starter fails: {reason}”."
            );
            Some(Mistake::at(exercise.lines.within(&field, listing_line(failure)), message))
        }
        _ => None,
    })
}

async fn check_wrong_answers(exercise: &Exercise, engine: &impl Ask) -> Result<Vec<Mistake>, String> {
    let reference = &exercise.rubric.reference;
    let mut mistakes = Vec::new();
    for (wrong, line) in exercise.wrong_answers.iter().zip(exercise.lines.all("wrong")) {
        if !reference.contains(&wrong.old) {
            mistakes.push(Mistake::at(line, format!("The reference does not contain {}.", quoted(&wrong.old))));
            continue;
        }
        let grades = engine.grade(&exercise.rubric, &reference.replacen(&wrong.old, &wrong.new, 1)).await?;
        let Some((_, failure)) = first_failure(&grades) else {
            mistakes.push(Mistake::at(line, "This wrong answer passes. Add a launch that shows its mistake."));
            continue;
        };
        if failure.reason != wrong.reason {
            let reason = failure.reason.name();
            mistakes.push(Mistake::at(line, format!("This wrong answer fails for another reason, which is {reason}.")));
        }
    }
    Ok(mistakes)
}
