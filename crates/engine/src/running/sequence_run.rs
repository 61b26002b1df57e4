//! Carries out the launches of a sequence, on the GPU or the simulator, and keeps its buffers at the stops asked for.

use ndrange_experiment::EngineChoice;
use ndrange_findings::KernelRun;
use ndrange_protocol::{Request, Unchecked};
use ndrange_simulator::{Budget, Halt};
use ndrange_values::Argument;

use super::decisions::{BufferPair, Launches, Outcome, Rechecked, SMALL_ITEMS, Simulated, checked_sample, execute};
use crate::environment::{Budgets, Environment};
use crate::refusal::Refusal;
use crate::sequence::{Checkpoints, Schedule, SimulationState, Tally, blame_launch, contents_in};

pub struct SequenceResults {
    pub outcome: Outcome,
    /// The shared buffers at each stop. Some are missing if the outcome is a refusal.
    pub snapshots: Vec<Vec<Argument>>,
    pub tally: Tally,
    /// They are kept for a page, where the simulator ran in the GPU's place.
    pub checkpoints: Option<Checkpoints>,
}

/// `first_contents` are the shared buffers at the start, and `stops` the numbers of turns after which they are wanted.
///
/// The stops rise, and the last is the end.
pub async fn run_schedule(
    request: &Request,
    schedule: &Schedule,
    first_contents: &[Argument],
    stops: &[usize],
    budgets: Budgets,
    environment: &impl Environment,
) -> SequenceResults {
    let mut run = SequenceRun {
        request,
        schedule,
        first_contents,
        stops,
        budgets,
        environment,
        snapshots: Vec::new(),
        gpu_tally: Tally::default(),
        state: SimulationState::new(first_contents.into()),
        checkpoints: None,
    };
    let outcome = execute(&mut run, request.observers.check, budgets.simulator).await;
    let mut tally = run.state.tally;
    tally.complete_with(run.gpu_tally);
    SequenceResults { outcome, snapshots: run.snapshots, tally, checkpoints: run.checkpoints }
}

struct SequenceRun<'a, E> {
    request: &'a Request,
    schedule: &'a Schedule,
    first_contents: &'a [Argument],
    stops: &'a [usize],
    budgets: Budgets,
    environment: &'a E,
    snapshots: Vec<Vec<Argument>>,
    gpu_tally: Tally,
    /// How far the simulator has come, whether in the GPU's place or beside it.
    state: SimulationState,
    checkpoints: Option<Checkpoints>,
}

impl<E: Environment> Launches for SequenceRun<'_, E> {
    fn engine_choice(&self) -> EngineChoice {
        self.schedule.stages[0].job.engine
    }

    fn round_count(&self) -> usize {
        self.schedule.round_count()
    }

    fn most_items(&self) -> u32 {
        self.schedule.stages.iter().map(|stage| stage.job.range.item_count()).max().unwrap_or(0)
    }

    fn rounds_within(&self, steps: u64) -> usize {
        self.schedule.rounds_within(steps)
    }

    async fn run_on_gpu(&mut self) -> Result<(), Refusal> {
        let (work, translated_stages) = self.schedule.for_gpu(self.first_contents, self.budgets)?;
        // The GPU is asked for each stop once, and not for the start.
        let mut gpu_stops: Vec<usize> = self.stops.iter().copied().filter(|&stop| stop > 0).collect();
        gpu_stops.dedup();
        let outputs = self.environment.run_sequence_on_gpu(work, gpu_stops.clone()).await?;
        self.gpu_tally = self.schedule.faults(&translated_stages, &outputs[outputs.len() - 1])?;
        for stop in self.stops {
            self.snapshots.push(match gpu_stops.binary_search(stop) {
                Ok(index) => contents_in(self.first_contents, &outputs[index]),
                Err(_) => self.first_contents.into(),
            });
        }
        Ok(())
    }

    fn run_on_simulator(&mut self, checked_rounds: usize, budget: Budget) -> Simulated {
        self.checkpoints = self.request.observers.history.then(|| Checkpoints::new(self.first_contents.into()));
        let mut refusal = None;
        for &stop in self.stops {
            if let Err(halt) = self.simulate_until(stop, checked_rounds, budget) {
                refusal = Some(self.halted(&halt));
                break;
            }
            self.snapshots.push(self.state.contents().to_vec());
        }
        Simulated { races_unfinished: self.state.races_unfinished, refusal }
    }

    fn recheck(&mut self, rounds: usize, budget: Budget) -> Result<Rechecked<'_>, Refusal> {
        let launch_count = self.schedule.launch_count();
        if self.simulate_until(rounds * launch_count, rounds, budget) == Err(Halt::Cancelled) {
            return Err(Refusal::cancelled());
        }
        let mut buffers = Vec::new();
        let results = self.snapshots.last().into_iter().flatten().zip(self.state.contents());
        for (buffer, (on_gpu, simulated)) in self.schedule.buffers.list.iter().zip(results) {
            if let (Some(on_gpu), Some(simulated)) = (on_gpu.buffer(), simulated.buffer().cloned()) {
                buffers.push(BufferPair { name: &buffer.name, parameter: &buffer.parameter, on_gpu, simulated });
            }
        }
        let rounds = self.state.turns / launch_count;
        Ok(Rechecked { rounds, races_unfinished: self.state.races_unfinished, buffers })
    }

    /// It can sample only the turns whose buffers it has: the first, and those that follow a stop. It tells of the
    /// last of them.
    fn check_a_sample(&mut self, budget: Budget) -> Result<Unchecked, Refusal> {
        let mut starts = vec![(0, self.first_contents)];
        starts.extend(self.stops.iter().copied().zip(self.snapshots.iter().map(Vec::as_slice)));
        starts.dedup_by_key(|&mut (turn, _)| turn);
        let mut sampled = Tally::default();
        let mut unchecked = Unchecked::TooLarge;
        for (turn, contents) in starts.into_iter().filter(|&(turn, _)| turn < self.schedule.turns.len()) {
            let arguments = self.schedule.arguments_of(turn, contents);
            let progress = |done| self.environment.progress(done);
            let run;
            let simulator = self.schedule.stage_of(turn).simulator(&arguments, budget, &progress);
            (run, unchecked) = checked_sample(&simulator, &[])?;
            sampled.add(self.schedule.origin_of(turn), KernelRun { printed: String::new(), ..run });
        }
        self.gpu_tally.complete_with(sampled);
        Ok(unchecked)
    }
}

impl<E: Environment> SequenceRun<'_, E> {
    /// Goes on until so many turns are done.
    fn simulate_until(&mut self, turns: usize, checked_rounds: usize, budget: Budget) -> Result<(), Halt> {
        let schedule = self.schedule;
        let environment = self.environment;
        let mut items_done = (0..self.state.turns).map(|turn| schedule.items_in(turn)).fold(0, u32::saturating_add);
        let mut items_told = 0;
        for turn in self.state.turns..turns {
            // A small launch ends before the simulator tells of its progress, so many of them could not be cancelled.
            if items_done - items_told > SMALL_ITEMS {
                items_told = items_done;
                if environment.progress(items_done).is_break() {
                    return Err(Halt::Cancelled);
                }
            }
            let progress = |within_turn: u32| environment.progress(items_done.saturating_add(within_turn));
            let checks = turn < checked_rounds * schedule.launch_count();
            schedule.simulate_turn(&mut self.state, checks, budget, &progress)?;
            if let Some(checkpoints) = &mut self.checkpoints {
                checkpoints.keep_if_due(&mut self.state);
            }
            items_done = items_done.saturating_add(schedule.items_in(turn));
        }
        Ok(())
    }

    /// For a halt in the turn that the simulator has come to.
    fn halted(&self, halt: &Halt) -> Refusal {
        let launch = self.state.turns % self.schedule.launch_count();
        let round = self.state.turns / self.schedule.launch_count();
        blame_launch(Refusal::halted(halt, &self.request.source.headers), self.request, launch, round as u32)
    }
}
