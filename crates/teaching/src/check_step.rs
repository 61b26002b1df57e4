//! Checks a lesson step by running it, and by holding its choices against the answer that the run gives.

use ndrange_cost::cost_model;
use ndrange_course::{Course, Drawing, LessonStep, Mistake, Place, Probe, Show};
use ndrange_experiment::{Experiment, Key, Status};
use ndrange_measure::Measurement;
use ndrange_protocol::Ask;
use ndrange_source::File;
use ndrange_text::quoted;
use ndrange_trace::MODELLED_SUBGROUP_WIDTH;

use crate::step_run::{StepRun, run_step};

pub async fn check_step(
    course: &Course,
    place: Place,
    stored_runs: &[Measurement],
    engine: &impl Ask,
) -> Option<Mistake> {
    let step = course.step(place);
    let setup_line = step.lines.of("setup");
    let experiment = course.experiment_at(place);
    if experiment.get(Key::Device) == "this" && experiment.get(Key::MaxGroup).is_empty() {
        let message = "Name a device, such as device=h100, so that everyone gets the same answer.";
        return Some(Mistake::at(setup_line, message));
    }
    let mistake = match run_step(step, &experiment, stored_runs, engine).await {
        Ok(run) => check_launch(step, &run)
            .or_else(|| check_findings(step, &run))
            .or_else(|| check_choices(step, &run))
            .or_else(|| check_loop(step, &run)),
        Err(cause) => Some(Mistake::at(setup_line, cause)),
    };
    if mistake.is_some() { mistake } else { check_drawing(step, &experiment, engine).await }
}

/// A figure that the step does not ask for is no mistake if it cannot be drawn: the views of the run take its place.
async fn check_drawing(step: &LessonStep, experiment: &Experiment, engine: &impl Ask) -> Option<Mistake> {
    let Drawing::Run(subject) = &step.drawing else { return None };
    let line = *step.lines.all("draw").first()?;
    let has_other_width = cost_model(experiment).is_ok_and(|model| model.width != MODELLED_SUBGROUP_WIDTH);
    let cause = if step.probe.is_about_subgroups() && has_other_width {
        format!("The answer is for subgroups of {MODELLED_SUBGROUP_WIDTH} lanes, so take “subgroupWidth” away.")
    } else {
        engine.draw(experiment, subject).await.err()?
    };
    Some(Mistake::at(line, format!("The figure of {} cannot be drawn. {cause}", quoted(subject.kind.into()))))
}

/// The figure has one element of each array for each item.
fn check_loop(step: &LessonStep, run: &StepRun) -> Option<Mistake> {
    let plan = run.verdict.plan.as_ref().filter(|_| step.drawing == Drawing::Loop)?;
    let is_a_loop = plan.dim() == 1 && plan.extent()[0] == plan.launch().global[0];
    let message = "To draw “loop”, a step needs a launch of one dimension, with no padding.";
    (!is_a_loop).then(|| Mistake::at(step.lines.of("draw"), message))
}

/// A step may have a launch that is refused only if it asks about that. Its source must be free of errors even then.
fn check_launch(step: &LessonStep, run: &StepRun) -> Option<Mistake> {
    let is_asked_about = step.probe == Probe::Verdict && run.verdict.status == Status::Invalid;
    let problem = run.verdict.problems.first()?;
    let line = match problem.line {
        Some(line) => step.lines.within("source", line.number_in(File::Main)),
        None if is_asked_about => return None,
        None => step.lines.of("setup"),
    };
    Some(Mistake::at(line, format!("This step does not run. {}", problem.message)))
}

fn check_findings(step: &LessonStep, run: &StepRun) -> Option<Mistake> {
    if step.probe == Probe::FirstFinding {
        return None;
    }
    let report = run.report.as_ref()?;
    let finding = report.run.findings.first()?;
    let line = step.lines.within("source", finding.line.number_in(File::Main));
    Some(Mistake::at(line, format!("The kernel has a bug that the step does not ask about. {}", report.explain(0))))
}

/// The choice that the run gives must have no rebuttal, and each of the others must have one.
fn check_choices(step: &LessonStep, run: &StepRun) -> Option<Mistake> {
    let lines = &step.lines;
    if step.choices.len() < 2 {
        return Some(Mistake::at(lines.of("choice"), "A question needs at least two choices."));
    }
    let Some(answer) = &run.answer else {
        // Only a student's own GPU can answer a question about its time.
        if matches!(step.show, Show::Timed(_)) {
            return None;
        }
        let asked = quoted(step.probe.name());
        let message = format!("The run gives no {asked}. Check the setup, and what the step shows.");
        return Some(Mistake::at(lines.of("answer"), message));
    };

    let given = quoted(&answer.value);
    for (choice, line) in step.choices.iter().zip(lines.all("choice")) {
        let is_right = choice.value == answer.value;
        if is_right && choice.rebuttal.is_some() {
            let message = format!("The run gives {given}, so this choice is right. Take away “ | ” and what follows.");
            return Some(Mistake::at(line, message));
        }
        if !is_right && choice.rebuttal.is_none() {
            let message = format!("The run gives {given}, not this. Correct it, or add “ | ” and why it is wrong.");
            return Some(Mistake::at(line, message));
        }
    }
    if step.choices.iter().all(|choice| choice.value != answer.value) {
        return Some(Mistake::at(
            lines.of("choice"),
            format!("The run gives {given}, which is not among the choices."),
        ));
    }
    None
}
