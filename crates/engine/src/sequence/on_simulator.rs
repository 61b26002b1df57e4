//! Takes a schedule through the simulator, turn by turn.

use std::ops::ControlFlow;

use ndrange_findings::{CostModel, Profile};
use ndrange_protocol::Origin;
use ndrange_simulator::{Budget, Halt, Simulator};
use ndrange_values::Argument;

use super::schedule::Schedule;
use super::tally::Tally;

/// What a turn costs before its first item runs.
const STEPS_OF_A_START: u64 = 2000;
/// Rounds are counted until they have taken so many.
const COUNTED_STEPS: u64 = 2_000_000;

/// How far a simulation has come.
pub struct SimulationState {
    pub contents: Vec<Argument>,
    pub turns: usize,
    pub tally: Tally,
    pub races_unfinished: bool,
}

impl SimulationState {
    pub fn new(contents: Vec<Argument>) -> Self {
        Self { contents, turns: 0, tally: Tally::default(), races_unfinished: false }
    }
}

impl Schedule {
    fn with_simulator<T>(
        &self,
        own: &SimulationState,
        budget: Budget,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
        work: impl FnOnce(Simulator) -> T,
    ) -> T {
        let stage = self.stage_of(own.turns);
        let arguments = &self.arguments_of(own.turns, &own.contents);
        work(Simulator {
            program: stage.program(),
            kernel: stage.kernel,
            range: &stage.job.range,
            arguments,
            budget,
            progress,
        })
    }

    /// Runs the next turn. `progress` is told the items that it has done.
    pub fn simulate_turn(
        &self,
        own: &mut SimulationState,
        checks: bool,
        budget: Budget,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        let mut simulation = self.with_simulator(own, budget, progress, |simulator| simulator.run(checks, false));
        for (buffer, after) in self.turns[own.turns].buffers.iter().zip(std::mem::take(&mut simulation.run.buffers)) {
            if let Some((buffer, after)) = buffer.zip(after) {
                own.contents[buffer] = own.contents[buffer].holding(after);
            }
        }
        let stage = self.stage_of(own.turns);
        let round = Some((own.turns / self.launch_count()) as u32);
        own.tally.add(Origin { launch: stage.launch, round, dim: stage.job.range.dim() }, simulation.run);
        own.races_unfinished |= simulation.races_unfinished;
        own.turns += usize::from(simulation.halt.is_none());
        simulation.halt.map_or(Ok(()), Err)
    }

    /// The first rounds that together are likely to take no more than `steps`.
    pub fn rounds_within(&self, steps: u64) -> usize {
        let mut spent = 0_u64;
        let is_within = |turn: &usize| {
            let stage = self.stage_of(*turn);
            spent = spent
                .saturating_add(stage.steps.unwrap_or(u64::MAX / 2))
                .saturating_add(STEPS_OF_A_START + u64::from(stage.job.range.item_count()));
            spent <= steps
        };
        (0..self.turns.len()).take_while(is_within).count() / self.launch_count()
    }

    /// Unless it `is_whole`, the first rounds of a long sequence stand for all.
    pub fn profile(
        &self,
        contents: Vec<Argument>,
        model: CostModel,
        is_whole: bool,
        budget: Budget,
    ) -> Result<Profile, Halt> {
        let turns =
            if is_whole { self.turns.len() } else { self.rounds_within(COUNTED_STEPS).max(1) * self.launch_count() };
        let mut own = SimulationState::new(contents);
        let progress = &|_| ControlFlow::Continue(());
        let mut total = self.with_simulator(&own, budget, progress, |simulator| simulator.profile(model, is_whole))?;
        for _ in 1..turns {
            self.simulate_turn(&mut own, false, budget, progress)?;
            total = total.followed_by(
                self.with_simulator(&own, budget, progress, |simulator| simulator.profile(model, is_whole))?,
            );
        }
        let items = |turns: usize| {
            (0..turns).map(|turn| f64::from(self.stage_of(turn).job.range.item_count())).sum::<f64>().max(1.0)
        };
        Ok(total.scaled(items(self.turns.len()) / items(turns)))
    }
}
