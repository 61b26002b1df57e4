//! Simulates a lesson step's kernel for its figure.

use futures::FutureExt;
use ndrange_cost::cost_model;
use ndrange_experiment::{Experiment, Key, Reading};
use ndrange_figures::sketch::run::{Simulation, Turn, draw};
use ndrange_findings::{Journal, Profile};
use ndrange_launch::Ids;
use ndrange_protocol::{Report, Request, StepSketches, Subject};
use ndrange_text::grouped;

use crate::engine::Engine;
use crate::environment::{Environment, NoGpu};
use crate::preparation::prepare;

/// A figure takes a few simulations, which a step should not have to wait long for.
const MOST_ITEMS: u32 = 65_536;
const MOST_TURNS: usize = 8;

struct StepSimulation<'a> {
    engine: &'a mut Engine,
    experiment: Experiment,
    report: Report,
}

fn request_of(experiment: &Experiment) -> Result<Request, String> {
    let mut request = Request::of(experiment, None).map_err(|problem| problem.message)?;
    request.observers.history = false;
    Ok(request)
}

impl Engine {
    /// The error is a sentence that says why this kernel has no such figure.
    pub fn draw(&mut self, mut experiment: Experiment, subject: &Subject) -> Result<StepSketches, String> {
        experiment.set(Key::Engine, "simulator");
        let job = request_of(&experiment)?.launch.verdict.job;
        if job.is_some_and(|job| job.range.item_count() > MOST_ITEMS) {
            return Err(format!("The launch has more than {} items.", grouped(MOST_ITEMS)));
        }
        let sequence = experiment.sequence().transpose()?;
        if sequence.is_some_and(|sequence| sequence.rounds as usize * sequence.launches.len() > MOST_TURNS) {
            return Err(format!("All rounds together have more than {MOST_TURNS} launches."));
        }
        experiment.set(Key::Check, "always");
        let report = self.report_on(&experiment)?;
        draw(subject, &mut StepSimulation { engine: self, experiment, report })
    }

    fn report_on(&mut self, experiment: &Experiment) -> Result<Report, String> {
        let report = self.run(&request_of(experiment)?, &NoGpu).now_or_never().expect("only a GPU is waited for");
        if report.has_run() { Ok(report) } else { Err(report.verdict.reasons()) }
    }

    /// Of the launch that the experiment shows.
    fn journal(&mut self, experiment: &Experiment, report: &Report, wanted: &[Ids]) -> Result<Journal, String> {
        let request = match &report.sequence {
            Some(sequence) => sequence.shown.clone(),
            None => request_of(experiment)?,
        };
        let build = self.build(&request.source);
        let (report, prepared) = prepare(&request, &build);
        let Some(prepared) = prepared else { return Err(report.verdict.reasons()) };
        let progress = |done| NoGpu.progress(done);
        self.effort.simulations += 1;
        let journal = prepared.simulator(&report.arguments, self.budgets.simulator, &progress).journal(wanted);
        journal.ok_or_else(|| "The kernel makes too many accesses.".into())
    }
}

impl Simulation for StepSimulation<'_> {
    fn report(&self) -> &Report {
        &self.report
    }

    fn item(&self) -> Ids {
        let Some(range) = &self.report.range else { return [0; 3] };
        let chosen = Reading::of(&self.experiment).item.and_then(|id| range.position_of_id(id));
        range.id_at(chosen.unwrap_or_else(|| range.example_position()))
    }

    fn profile(&mut self) -> Result<Profile, String> {
        self.engine.profile(&request_of(&self.experiment)?, cost_model(&self.experiment)?, false)
    }

    fn journal(&mut self, wanted: &[Ids]) -> Result<Journal, String> {
        self.engine.journal(&self.experiment, &self.report, wanted)
    }

    fn turns(&mut self, wanted: &[Ids]) -> Result<Vec<Turn>, String> {
        let sequence = self.report.sequence.as_ref();
        let mut turns = Vec::new();
        for round in 0..sequence.map_or(1, |sequence| sequence.rounds) {
            for launch in 0..sequence.map_or(1, |sequence| sequence.kernels.len()) {
                let mut experiment = self.experiment.clone();
                if sequence.is_some() {
                    experiment.set(Key::StopAfter, (round + 1).to_string());
                    experiment.set(Key::Launch, launch.to_string());
                }
                let report = self.engine.report_on(&experiment)?;
                let journal = self.engine.journal(&experiment, &report, wanted)?;
                turns.push(Turn { round, launch, report, journal });
            }
        }
        Ok(turns)
    }
}
