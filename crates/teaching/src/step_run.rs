//! Runs a lesson step without a page or a GPU, and reads its answer off the run.

use ndrange_cost::{Hardware, groups_on_a_unit, occupancy_in};
use ndrange_course::{Answer, CostEvidence, Evidence, LessonStep, Show};
use ndrange_experiment::{Check, Experiment, Reading, Verdict};
use ndrange_launch::Ids;
use ndrange_measure::Measurement;
use ndrange_protocol::{Ask, CheckResult, Report, element_of};
use ndrange_trace::Trace;

pub struct StepRun {
    pub verdict: Verdict,
    /// Of its kernel, if it has one.
    pub report: Option<Box<Report>>,
    pub answer: Option<Answer>,
}

/// `experiment` has the step's setup. What would be timed comes from a stored run, if there is one.
pub async fn run_step(
    step: &LessonStep,
    experiment: &Experiment,
    stored_runs: &[Measurement],
    engine: &impl Ask,
) -> Result<StepRun, String> {
    let reading = Reading::of(experiment);
    let (verdict, report) = verdict_and_report(experiment, engine).await?;
    let ran = report.as_deref().filter(|report| report.has_run());
    let profile = if step.show == Show::Counts && ran.is_some() { Some(engine.count(experiment).await?) } else { None };

    let trace = verdict.job.as_ref().map(|job| Trace::computed(job.range.clone()));
    let occupancy = verdict.plan.as_ref().and_then(|plan| occupancy_in(experiment, plan));
    let device = reading.settings.as_ref().ok().map(|settings| settings.device);
    let hardware = Hardware::of(experiment, device, None)?;
    let wave_model = trace.as_ref().and_then(|trace| hardware.wave_model(trace, groups_on_a_unit(&occupancy)));
    let answer = step.probe.answer(&Evidence {
        verdict: &verdict,
        run: trace.as_ref().and_then(|trace| Some((trace, selected_position(trace, &reading)?))),
        wave_model: wave_model.as_ref(),
        measurement: stored_runs.iter().find(|run| step.show == Show::Study(run.study)),
        checks: ran.map_or(CheckResult::Unchecked, Report::check_result),
        element: &|buffer, index| element_of(ran?, buffer, index),
        cost: CostEvidence {
            profile: profile.as_deref(),
            occupancy: occupancy.transpose()?,
            timing: step.stored_timing.as_ref(),
        },
    });
    Ok(StepRun { verdict, report, answer })
}

/// Simulates the experiment's kernel, with the checks on. A launch without a kernel has a verdict, and no report.
pub async fn verdict_and_report(
    experiment: &Experiment,
    engine: &impl Ask,
) -> Result<(Verdict, Option<Box<Report>>), String> {
    if !experiment.has_source() {
        return Ok((Verdict::of(&Reading::of(experiment).settings, None), None));
    }
    let report = engine.simulate(experiment, Check::Always).await?;
    Ok((report.verdict.clone(), Some(report)))
}

/// The item that the step selects, or else the one that the page would select.
fn selected_position(trace: &Trace, reading: &Reading) -> Option<Ids> {
    if trace.range.item_count() == 0 {
        return None;
    }
    match reading.item {
        Some(id) => trace.range.position_of_id(id),
        None => Some(trace.range.example_position()),
    }
}
