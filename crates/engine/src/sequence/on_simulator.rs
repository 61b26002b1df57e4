//! Takes a schedule through the simulator, turn by turn.

use std::ops::ControlFlow;

use ndrange_findings::{CostModel, Profile};
use ndrange_protocol::Origin;
use ndrange_simulator::{Budget, Buffers, Halt, Simulator};
use ndrange_values::Argument;

use super::schedule::{Schedule, Stage};
use super::tally::Tally;

/// What a turn costs before its first item runs.
const STEPS_OF_A_START: u64 = 2000;
/// For a turn whose trial did not end. It is more than any budget.
const ENDLESS_STEPS: u64 = u64::MAX / 2;
/// Rounds are counted for a profile until they have taken so many.
const COUNTED_STEPS: u64 = 2_000_000;

/// How far a simulation has come.
pub struct SimulationState {
    /// The shared buffers, as they were when they were last asked for.
    contents: Vec<Argument>,
    /// The bytes of those that a launch has had since. They stay here, so that no launch needs to copy them.
    working: Buffers,
    /// The turns that are done.
    pub turns: usize,
    pub tally: Tally,
    /// Whether the race checker ran out of memory in any of them.
    pub races_unfinished: bool,
}

impl SimulationState {
    pub fn new(contents: Vec<Argument>) -> Self {
        Self {
            working: vec![None; contents.len()],
            contents,
            turns: 0,
            tally: Tally::default(),
            races_unfinished: false,
        }
    }

    /// The shared buffers.
    pub fn contents(&mut self) -> &[Argument] {
        for (argument, working) in self.contents.iter_mut().zip(&mut self.working) {
            if let Some(bytes) = working.take() {
                *argument = argument.holding(bytes.into());
            }
        }
        &self.contents
    }
}

impl Stage {
    pub fn simulator<'a>(
        &'a self,
        arguments: &'a [Argument],
        budget: Budget,
        progress: &'a dyn Fn(u32) -> ControlFlow<()>,
    ) -> Simulator<'a> {
        Simulator { program: self.program(), kernel: self.kernel, range: &self.job.range, arguments, budget, progress }
    }
}

impl Schedule {
    /// Runs the next turn. `progress` is told the items that it has done.
    ///
    /// A turn that halts still leaves its findings, but does not count as done.
    pub fn simulate_turn(
        &self,
        state: &mut SimulationState,
        checks: bool,
        budget: Budget,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        let turn = state.turns;
        let simulation = self.lend_buffers(state, |arguments, buffers| {
            self.stage_of(turn).simulator(arguments, budget, progress).run_on(buffers, checks, false)
        });
        state.tally.add(self.origin_of(turn), simulation.run);
        state.races_unfinished |= simulation.races_unfinished;
        if let Some(halt) = simulation.halt {
            return Err(halt);
        }
        state.turns += 1;
        Ok(())
    }

    /// Lets `work` have the arguments and the buffers of the next turn, and takes the buffers back.
    fn lend_buffers<T>(&self, state: &mut SimulationState, work: impl FnOnce(&[Argument], &mut Buffers) -> T) -> T {
        let arguments = self.arguments_of(state.turns, &state.contents);
        let shared = &self.turns[state.turns].buffers;
        let mut buffers = Vec::from_iter(shared.iter().map(|&buffer| state.working[buffer?].take()));
        let result = work(&arguments, &mut buffers);
        for (&buffer, after) in shared.iter().zip(buffers) {
            if let Some(buffer) = buffer {
                state.working[buffer] = after;
            }
        }
        result
    }

    pub fn origin_of(&self, turn: usize) -> Origin {
        let stage = self.stage_of(turn);
        Origin { launch: stage.launch, round: Some((turn / self.launch_count()) as u32), dim: stage.job.range.dim() }
    }

    /// How many of the first rounds are likely to take no more than `steps` together.
    pub fn rounds_within(&self, steps: u64) -> usize {
        let mut spent = 0_u64;
        for turn in 0..self.turns.len() {
            let overhead = STEPS_OF_A_START + u64::from(self.items_in(turn));
            spent = spent.saturating_add(self.stage_of(turn).steps.unwrap_or(ENDLESS_STEPS)).saturating_add(overhead);
            if spent > steps {
                return turn / self.launch_count();
            }
        }
        self.round_count()
    }

    /// Unless it `is_whole`, the first rounds of a long sequence stand for all.
    pub fn profile(
        &self,
        contents: Vec<Argument>,
        model: CostModel,
        is_whole: bool,
        budget: Budget,
    ) -> Result<Profile, Halt> {
        let counted_rounds = if is_whole { self.round_count() } else { self.rounds_within(COUNTED_STEPS).max(1) };
        let counted_turns = counted_rounds * self.launch_count();
        let progress = &|_| ControlFlow::Continue(());
        let profile_next_turn = |state: &mut SimulationState| {
            let stage = self.stage_of(state.turns);
            self.lend_buffers(state, |arguments, buffers| {
                stage.simulator(arguments, budget, progress).profile_on(Some(buffers), model, is_whole)
            })
        };
        let mut state = SimulationState::new(contents);
        let mut total = profile_next_turn(&mut state)?;
        for _ in 1..counted_turns {
            // A profile changes no buffer, so each turn is also run, for the sake of the next.
            self.simulate_turn(&mut state, false, budget, progress)?;
            total = total.followed_by(profile_next_turn(&mut state)?);
        }
        Ok(total.scaled(self.items_in_first(self.turns.len()) / self.items_in_first(counted_turns)))
    }

    /// It is at least 1, so that it can divide.
    fn items_in_first(&self, turns: usize) -> f64 {
        let items: f64 = (0..turns).map(|turn| f64::from(self.items_in(turn))).sum();
        items.max(1.0)
    }
}
