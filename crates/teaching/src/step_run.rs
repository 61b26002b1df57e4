//! Runs a lesson step without a page or a GPU, and reads its answer off the run.

use ndrange_cost::{Hardware, groups_on_a_unit, occupancy_in};
use ndrange_course::{Answer, CostEvidence, Evidence, LessonStep, Show};
use ndrange_experiment::{Check, Experiment, Reading, Verdict};
use ndrange_measure::Measurement;
use ndrange_protocol::{Ask, Report, element_of};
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
    let report = if experiment.has_source() { Some(engine.simulate(experiment, Check::Always).await?) } else { None };
    let verdict = report.as_ref().map_or_else(|| Verdict::of(&reading.settings, None), |report| report.verdict.clone());
    let ran = report.as_deref().filter(|report| report.has_run());
    let profile = if step.show == Show::Counts && ran.is_some() { Some(engine.count(experiment).await?) } else { None };

    let trace = verdict.job.as_ref().map(|job| Trace::computed(job.range.clone()));
    let position =
        |trace: &Trace| reading.item.map_or(Some(trace.range.telling_position()), |id| trace.range.position_of_id(id));
    let occupancy = verdict.plan.as_ref().and_then(|plan| occupancy_in(experiment, plan));
    let hardware = Hardware::of(experiment, reading.settings.as_ref().ok().map(|settings| settings.device), None)?;
    let schedule = trace.as_ref().and_then(|trace| hardware.schedule(trace, groups_on_a_unit(&occupancy)));
    let answer = step.probe.answer(&Evidence {
        verdict: &verdict,
        run: trace
            .as_ref()
            .filter(|trace| trace.range.item_count() > 0)
            .and_then(|trace| Some((trace, position(trace)?))),
        schedule: schedule.as_ref(),
        measurement: stored_runs.iter().find(|run| step.show == Show::Study(run.study)),
        finding: ran.and_then(Report::first_finding),
        element: &|buffer, index| element_of(ran?, buffer, index),
        cost: CostEvidence {
            profile: profile.as_deref(),
            occupancy: occupancy.transpose()?,
            timing: step.stored_timing.as_ref(),
        },
    });
    Ok(StepRun { verdict, report, answer })
}
