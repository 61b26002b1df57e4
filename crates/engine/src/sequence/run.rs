//! Runs a schedule on the GPU or the simulator, and checks as many of its rounds as is quick.

use std::ops::ControlFlow;

use ndrange_experiment::{Check, Code, EngineChoice, Problem};
use ndrange_protocol::Request;
use ndrange_simulator::{Budget, Halt};
use ndrange_values::Argument;

use super::on_gpu::contents_in;
use super::on_simulator::Progress;
use super::schedule::{Schedule, placed};
use super::tally::Tally;
use crate::environment::{Budgets, Environment};
use crate::execution::{SMALL_ITEMS, SMALL_STEPS, first_disagreement};
use crate::refusal::Refusal;

/// So many are checked where the simulator runs them anyway.
const CHECKED_ON_THE_SIMULATOR: u64 = 4 * SMALL_STEPS;
/// A sequence's later rounds seldom show a new bug, so beside the GPU they get less time than one launch does.
const CHECKED_AFTER_THE_FIRST: u64 = SMALL_STEPS / 8;

#[derive(Default)]
pub struct Outcome {
    /// The shared buffers at each stop.
    pub stops: Vec<Vec<Argument>>,
    pub tally: Tally,
    pub not_on_gpu: Option<Problem>,
    pub checked_rounds: usize,
    pub races_unfinished: bool,
    pub disagreement: Option<String>,
    /// If there is one, the tally holds what was found until then.
    pub refusal: Option<Refusal>,
}

struct Run<'a, E> {
    request: &'a Request,
    schedule: &'a Schedule,
    first: &'a [Argument],
    /// They rise, and the last is the end.
    stops: &'a [usize],
    budgets: Budgets,
    environment: &'a E,
}

/// `first` are the shared buffers at the start, and `stops` the numbers of turns after which they are wanted.
pub async fn play(
    request: &Request,
    schedule: &Schedule,
    first: &[Argument],
    stops: &[usize],
    budgets: Budgets,
    environment: &impl Environment,
) -> Outcome {
    let run = Run { request, schedule, first, stops, budgets, environment };
    match run.on_gpu().await {
        Ok(outcome) => run.checked(outcome),
        Err(refusal)
            if schedule.stages[0].job.engine == EngineChoice::Gpu || refusal.problem.code == Code::Cancelled =>
        {
            Outcome { refusal: Some(refusal), ..Outcome::default() }
        }
        Err(refusal) => Outcome { not_on_gpu: Some(refusal.problem), ..run.on_simulator() },
    }
}

impl<E: Environment> Run<'_, E> {
    fn rounds_to_check(&self, unasked: usize) -> usize {
        match self.request.observers.check {
            Check::Always => self.schedule.round_count(),
            Check::Auto => unasked,
            Check::Never => 0,
        }
    }

    async fn on_gpu(&self) -> Result<Outcome, Refusal> {
        let (work, reports) = self.schedule.for_gpu(self.first, self.budgets)?;
        let mut distinct = Vec::from_iter(self.stops.iter().copied().filter(|&stop| stop > 0));
        distinct.dedup();
        let outputs = self.environment.run_sequence_on_gpu(work, distinct.clone()).await?;
        let at = |stop| {
            distinct
                .binary_search(stop)
                .map_or_else(|_| self.first.into(), |place| contents_in(self.first, &outputs[place]))
        };
        Ok(Outcome {
            tally: self.schedule.faults(&reports, &outputs[outputs.len() - 1])?,
            stops: self.stops.iter().map(at).collect(),
            ..Outcome::default()
        })
    }

    /// Simulates until so many turns are done.
    fn simulate(&self, own: &mut Progress, turns: usize, checked_rounds: usize, budget: Budget) -> Result<(), Halt> {
        let items = |turn: usize| self.schedule.stage_of(turn).job.range.item_count();
        let mut done = (0..own.turns).map(items).fold(0, u32::saturating_add);
        let mut told = 0;
        while own.turns < turns {
            let progress = |within: u32| self.environment.progress(done.saturating_add(within));
            let own_items = items(own.turns);
            if done - told > SMALL_ITEMS {
                told = done;
                if progress(0) == ControlFlow::Break(()) {
                    return Err(Halt::Cancelled);
                }
            }
            self.schedule.simulate_turn(
                own,
                own.turns < checked_rounds * self.schedule.launch_count(),
                budget,
                &progress,
            )?;
            done = done.saturating_add(own_items);
        }
        Ok(())
    }

    fn on_simulator(&self) -> Outcome {
        let checked_rounds = self.rounds_to_check(self.schedule.rounds_within(CHECKED_ON_THE_SIMULATOR).max(1));
        let mut own = Progress::new(self.first.into());
        let stops = self.stops.iter().map(|&stop| {
            self.simulate(&mut own, stop, checked_rounds, self.budgets.simulator).map(|()| own.contents.clone())
        });
        let stops = stops.collect::<Result<Vec<_>, _>>();
        let count = self.schedule.launch_count();
        let refusal = stops.as_ref().err().map(|halt| {
            placed(
                Refusal::halted(halt, &self.request.source.headers),
                self.request,
                own.turns % count,
                (own.turns / count) as u32,
            )
        });
        Outcome {
            stops: stops.unwrap_or_default(),
            tally: own.tally,
            checked_rounds,
            races_unfinished: own.races_unfinished,
            refusal,
            ..Outcome::default()
        }
    }

    fn checked(&self, mut outcome: Outcome) -> Outcome {
        let schedule = self.schedule;
        let whole = self.budgets.simulator;
        let is_small = schedule.stages.iter().all(|stage| stage.job.range.item_count() <= SMALL_ITEMS);
        let unasked = schedule.rounds_within(SMALL_STEPS).min(1).max(schedule.rounds_within(CHECKED_AFTER_THE_FIRST));
        let rounds = self.rounds_to_check(if is_small { unasked } else { 0 });
        let budget = if self.request.observers.check == Check::Always {
            whole
        } else {
            Budget { launch_steps: SMALL_STEPS, ..whole }
        };
        let mut own = Progress::new(self.first.into());
        if self.simulate(&mut own, rounds * schedule.launch_count(), rounds, budget) == Err(Halt::Cancelled) {
            outcome.refusal = Some(Refusal::cancelled());
        }
        outcome.checked_rounds = own.turns / schedule.launch_count();
        outcome.races_unfinished = own.races_unfinished;
        if outcome.checked_rounds == self.schedule.round_count() {
            let mut buffers =
                schedule.buffers.list.iter().zip(outcome.stops.last().into_iter().flatten().zip(&own.contents));
            outcome.disagreement = buffers.find_map(|(shared, (ours, theirs))| {
                first_disagreement(&shared.name, &shared.parameter, ours.buffer()?, theirs.buffer()?)
            });
        }
        own.tally.complete_with(outcome.tally);
        Outcome { tally: own.tally, ..outcome }
    }
}
