//! Checks a course by running it: each reference passes, each starter fails, and each step's run gives the right choice.

use ndrange_course::{Activity, Course, Exercise, LessonStep, Mistake, Place, Probe, Show};
use ndrange_experiment::{Key, Spec, Status};
use ndrange_measure::Measurement;
use ndrange_protocol::{Ask, Expectation, Failure, Reason, first_failure, read_specs};
use ndrange_source::File;
use ndrange_text::quoted;

use crate::step_run::{StepRun, run_step};

fn at(line: usize, message: impl Into<String>) -> Mistake {
    Mistake::at(line, message)
}

/// Its number within a listing of the course. `None` if it lies in a header.
fn listing_line(failure: &Failure) -> Option<u32> {
    failure.line.as_ref().filter(|line| line.header.is_none()).map(|line| line.number)
}

/// All its mistakes, in the order of their lines. The error says why the engine could not be asked.
pub async fn check_course(
    course: &Course,
    stored_runs: &[Measurement],
    engine: &impl Ask,
) -> Result<Vec<Mistake>, String> {
    let mut mistakes = course.mistakes.clone();
    for activity in course.path().into_iter().filter(|activity| !course.reused.contains(activity)) {
        match activity {
            Activity::Step(place) => mistakes.extend(check_step(course, place, stored_runs, engine).await),
            Activity::Exercise(place) => mistakes.extend(check_exercise(&course.exercises[place], engine).await?),
        }
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    Ok(mistakes)
}

/// Marks from a course with a mistake would be wrong. This says why the course cannot mark.
pub async fn unfit_for_marking(course: &Course, engine: &impl Ask) -> Result<Option<String>, String> {
    let mut mistakes = course.mistakes.clone();
    for (prefix, exercise) in course.exercises.iter().flat_map(Exercise::versions) {
        mistakes.extend(check_reference(&prefix, exercise, engine).await?);
        if first_failure(&engine.grade(exercise.rubric_for(&exercise.starter), &exercise.starter).await?).is_none() {
            mistakes.push(passing_starter(&prefix, exercise));
        }
    }
    Ok(match mistakes.first() {
        Some(first) => Some(format!("Nothing is marked, because the course has a mistake in {first}")),
        None => course.exercises.is_empty().then(|| "This course has no exercise to mark.".into()),
    })
}

async fn check_reference(prefix: &str, exercise: &Exercise, engine: &impl Ask) -> Result<Option<Mistake>, String> {
    let lines = &exercise.lines;
    if !exercise.rubric.expected.is_empty() {
        let mut all =
            exercise.rubric.expected.iter().zip(&exercise.rubric.launches).zip(lines.all(&format!("{prefix}expected")));
        return Ok(
            all.find_map(|((packed, launch), line)| Some(at(line, Expectation::unpacked(packed, launch).err()?)))
        );
    }
    let grades = engine.grade(&exercise.rubric, &exercise.rubric.reference).await?;
    Ok(first_failure(&grades).map(|(place, failure)| {
        let launch = exercise.launch_lines()[place];
        let cause = &failure.cause;
        let broken_budget = failure.budget.and_then(|place| lines.all("budget").get(place).copied());
        let arguments = read_specs::<Vec<Option<Spec>>>(Key::Args, exercise.rubric.launches[place].get(Key::Args));
        let line = match failure.reason {
            _ if failure.line.is_some() => lines.within(&format!("{prefix}reference"), listing_line(failure)),
            Reason::OverBudget => broken_budget.unwrap_or(lines.of("budget")),
            Reason::NoLocalMemory => lines.of("needs"),
            Reason::MissingCall => lines.of("calls"),
            _ if arguments.is_err() => lines.of(&format!("{prefix}args")),
            _ => launch,
        };
        at(line, format!("The {prefix}reference fails on the launch in line {launch}. {cause}"))
    }))
}

async fn check_exercise(original: &Exercise, engine: &impl Ask) -> Result<Vec<Mistake>, String> {
    let mut mistakes = Vec::new();
    for (prefix, exercise) in original.versions() {
        match check_reference(&prefix, exercise, engine).await? {
            Some(mistake) => mistakes.push(mistake),
            None => {
                mistakes.extend(check_starter(&prefix, exercise, engine).await?);
                mistakes.extend(check_wrong_answers(exercise, engine).await?);
            }
        }
    }
    Ok(mistakes)
}

fn passing_starter(prefix: &str, exercise: &Exercise) -> Mistake {
    let doubt = if exercise.rubric.tolerance > 0.0 { " The tolerance may be larger than the results." } else { "" };
    at(
        exercise.lines.of(&format!("{prefix}starter")),
        format!("The {prefix}starter already passes, so students have nothing to do.{doubt}"),
    )
}

async fn check_starter(prefix: &str, exercise: &Exercise, engine: &impl Ask) -> Result<Option<Mistake>, String> {
    let grades = engine.grade(exercise.rubric_for(&exercise.starter), &exercise.starter).await?;
    let lines = &exercise.lines;
    let field = format!("{prefix}starter");
    let failure = first_failure(&grades[..grades.len().saturating_sub(exercise.marking_launches).max(1)]);
    let stated = lines.all("starter fails").first().copied();
    Ok(match (failure, stated) {
        (None, _) => Some(passing_starter(prefix, exercise)),
        (Some((_, failure)), Some(line)) if failure.reason != exercise.starter_fails => {
            let reason = failure.reason.name();
            let cause = &failure.cause;
            Some(at(line, format!("The {field} fails for another reason, which is {reason}. {cause}")))
        }
        (Some((_, failure)), None) if failure.is_of_the_source() => {
            let reason = failure.reason.name();
            let cause = &failure.cause;
            let message = format!(
                "The {field} does not run as the reference does. {cause} If that is meant, add “starter fails: {reason}”."
            );
            Some(at(lines.within(&field, listing_line(failure)), message))
        }
        _ => None,
    })
}

async fn check_wrong_answers(exercise: &Exercise, engine: &impl Ask) -> Result<Vec<Mistake>, String> {
    let mut mistakes = Vec::new();
    for (wrong, line) in exercise.wrong_answers.iter().zip(exercise.lines.all("wrong")) {
        if !exercise.rubric.reference.contains(&wrong.old) {
            mistakes.push(at(line, format!("The reference does not contain {}.", quoted(&wrong.old))));
            continue;
        }
        let grades =
            engine.grade(&exercise.rubric, &exercise.rubric.reference.replacen(&wrong.old, &wrong.new, 1)).await?;
        match first_failure(&grades).map(|(_, failure)| failure.reason) {
            None => mistakes.push(at(line, "This wrong answer passes. Add a launch that shows its mistake.")),
            Some(reason) if reason == wrong.reason => {}
            Some(reason) => mistakes
                .push(at(line, format!("This wrong answer fails for another reason, which is {}.", reason.name()))),
        }
    }
    Ok(mistakes)
}

async fn check_step(course: &Course, place: Place, stored_runs: &[Measurement], engine: &impl Ask) -> Option<Mistake> {
    let step = course.step(place);
    let experiment = course.experiment_at(place);
    if experiment.get(Key::Device) == "this" && experiment.get(Key::MaxGroup).is_empty() {
        return Some(at(
            step.lines.of("setup"),
            "Name a device, such as device=h100, so that everyone gets the same answer.",
        ));
    }
    match run_step(step, &experiment, stored_runs, engine).await {
        Ok(run) => check_run(step, &run).or_else(|| check_choices(step, &run)),
        Err(cause) => Some(at(step.lines.of("setup"), cause)),
    }
}

fn check_run(step: &LessonStep, StepRun { verdict, report, .. }: &StepRun) -> Option<Mistake> {
    let is_asked_about = step.probe == Probe::Verdict && verdict.status == Status::Invalid;
    if let Some(problem) = verdict.problems.first().filter(|problem| !is_asked_about || problem.line.is_some()) {
        let line = match problem.line {
            Some(line) => step.lines.within("source", line.number_in(File::Main)),
            None => step.lines.of("setup"),
        };
        return Some(at(line, format!("This step does not run. {}", problem.message)));
    }
    let report = report.as_ref().filter(|_| step.probe != Probe::FirstFinding)?;
    let line = step.lines.within("source", report.run.findings.first()?.line.number_in(File::Main));
    Some(at(line, format!("The kernel has a bug that the step does not ask about. {}", report.explain(0))))
}

fn check_choices(step: &LessonStep, run: &StepRun) -> Option<Mistake> {
    let lines = &step.lines;
    let choices = || step.choices.iter().zip(step.lines.all("choice"));
    if step.choices.len() < 2 {
        return Some(at(lines.of("choice"), "A question needs at least two choices."));
    }
    let Some(answer) = &run.answer else {
        // Only a student's own GPU can answer a question about its time.
        let message =
            format!("The run gives no {}. Check the setup, and what the step shows.", quoted(step.probe.name()));
        return (!matches!(step.show, Show::Timed(_))).then(|| at(lines.of("answer"), message));
    };
    let given = quoted(&answer.value);
    match choices().find(|(choice, _)| choice.rebuttal.is_none() != (choice.value == answer.value)) {
        Some((choice, line)) if choice.rebuttal.is_some() => {
            Some(at(line, format!("The run gives {given}, so this choice is right. Take away “ | ” and what follows.")))
        }
        Some((_, line)) => {
            Some(at(line, format!("The run gives {given}, not this. Correct it, or add “ | ” and why it is wrong.")))
        }
        None if choices().any(|(choice, _)| choice.value == answer.value) => None,
        None => Some(at(lines.of("choice"), format!("The run gives {given}, which is not among the choices."))),
    }
}
