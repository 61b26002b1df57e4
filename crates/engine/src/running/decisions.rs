//! The one path that runs one launch or many. It chooses between the GPU and the simulator, and decides what is checked.

use ndrange_experiment::{Check, EngineChoice, Parameter, ParameterKind, Problem};
use ndrange_findings::{Finding, KernelRun};
use ndrange_protocol::Unchecked;
use ndrange_simulator::{Budget, Halt, Simulation, Simulator, group_count};
use ndrange_values::Bytes;

use crate::refusal::Refusal;

/// A launch is checked unasked beside its GPU run if it is within both: about a second on the simulator.
pub const SMALL_ITEMS: u32 = 1 << 16;
const SMALL_STEPS: u64 = 4_000_000;
/// A sequence's later rounds seldom show a new bug, so beside the GPU they get less time than one launch does.
const STEPS_FOR_LATER_ROUNDS: u64 = SMALL_STEPS / 8;
/// So many are checked where the simulator runs them anyway.
const STEPS_ON_THE_SIMULATOR: u64 = 4 * SMALL_STEPS;

/// Launches that are ready to run, in rounds. A single launch is one round of one.
///
/// Each kind keeps its own buffers and findings, so that a single launch can lend the GPU its buffers without a copy.
pub trait Launches {
    fn engine_choice(&self) -> EngineChoice;

    fn round_count(&self) -> usize;

    /// The work-items of the largest launch.
    fn most_items(&self) -> u32;

    /// How many of the first rounds are worth starting with a budget of `steps` for them all.
    fn rounds_within(&self, steps: u64) -> usize;

    async fn run_on_gpu(&mut self) -> Result<(), Refusal>;

    /// Runs every round in the GPU's place, and looks for bugs in the first `checked_rounds`.
    fn run_on_simulator(&mut self, checked_rounds: usize, budget: Budget) -> Simulated;

    /// Runs the first `rounds` once more on the simulator, and looks for bugs in them. It fails only if it is cancelled.
    fn recheck(&mut self, rounds: usize, budget: Budget) -> Result<Rechecked<'_>, Refusal>;

    /// Looks for bugs in some groups of what the GPU has run, and says how many. It fails only if it is cancelled.
    fn check_a_sample(&mut self, budget: Budget) -> Result<Unchecked, Refusal>;
}

pub struct Simulated {
    /// Whether the race checker ran out of memory.
    pub races_unfinished: bool,
    /// Why the simulator stopped early, if it did.
    pub refusal: Option<Refusal>,
}

#[derive(Default)]
pub struct Rechecked<'a> {
    /// The rounds that ended within the budget.
    pub rounds: usize,
    pub races_unfinished: bool,
    pub buffers: Vec<BufferPair<'a>>,
}

/// One buffer as the GPU left it, and as the simulator did.
pub struct BufferPair<'a> {
    pub name: &'a str,
    pub parameter: &'a Parameter,
    pub on_gpu: &'a Bytes,
    pub simulated: Bytes,
}

/// How a run went. `Report` describes the fields that it shares.
#[derive(Default)]
pub struct Outcome {
    pub not_on_gpu: Option<Problem>,
    pub checked_rounds: usize,
    pub unchecked: Option<Unchecked>,
    pub disagreement: Option<String>,
    /// If there is one, the launches still have what was found until then.
    pub refusal: Option<Refusal>,
}

/// Runs on the GPU if that can be done, and otherwise on the simulator. `budget` is the most that the simulator may take.
pub async fn execute(launches: &mut impl Launches, check: Check, budget: Budget) -> Outcome {
    let Err(refusal) = launches.run_on_gpu().await else {
        return check_beside_gpu(launches, check, budget);
    };
    if launches.engine_choice() == EngineChoice::Gpu || refusal.is_cancellation() {
        return refused(refusal, check);
    }
    Outcome { not_on_gpu: Some(refusal.problem), ..simulate(launches, check, budget) }
}

pub fn simulate(launches: &mut impl Launches, check: Check, budget: Budget) -> Outcome {
    let checked_rounds = match check {
        Check::Always => launches.round_count(),
        Check::Auto => launches.rounds_within(STEPS_ON_THE_SIMULATOR).max(1),
        Check::Never => 0,
    };
    let Simulated { races_unfinished, refusal } = launches.run_on_simulator(checked_rounds, budget);
    let unchecked = why_unchecked(check, checked_rounds == launches.round_count(), races_unfinished);
    Outcome { checked_rounds, unchecked, refusal, ..Outcome::default() }
}

/// The GPU finds few kinds of bug, so the simulator goes over as much of its work as is quick, or as is asked for.
pub fn check_beside_gpu(launches: &mut impl Launches, check: Check, budget: Budget) -> Outcome {
    let round_count = launches.round_count();
    let rounds = match check {
        Check::Always => round_count,
        Check::Auto if launches.most_items() <= SMALL_ITEMS => {
            let first_round = launches.rounds_within(SMALL_STEPS).min(1);
            launches.rounds_within(STEPS_FOR_LATER_ROUNDS).max(first_round)
        }
        Check::Auto | Check::Never => 0,
    };
    let budget = if check == Check::Always { budget } else { Budget { launch_steps: SMALL_STEPS, ..budget } };
    let rechecked = match launches.recheck(rounds, budget) {
        Ok(rechecked) => rechecked,
        Err(cancellation) => return refused(cancellation, check),
    };
    if check == Check::Auto && rechecked.rounds == 0 && round_count > 0 {
        return match launches.check_a_sample(budget) {
            Ok(unchecked) => Outcome { unchecked: Some(unchecked), ..Outcome::default() },
            Err(cancellation) => refused(cancellation, check),
        };
    }
    let is_whole = rechecked.rounds == round_count;
    Outcome {
        checked_rounds: rechecked.rounds,
        unchecked: why_unchecked(check, is_whole, rechecked.races_unfinished),
        disagreement: if is_whole { rechecked.buffers.iter().find_map(first_disagreement) } else { None },
        ..Outcome::default()
    }
}

/// The run of some groups of one launch, and how much of the launch that was. It takes in those that the GPU found at fault.
pub fn checked_sample(simulator: &Simulator, on_gpu: &[Finding]) -> Result<(KernelRun, Unchecked), Refusal> {
    let suspects = Vec::from_iter(on_gpu.iter().filter_map(|finding| finding.items.first().copied()));
    let (Simulation { halt, run, .. }, groups) = simulator.check_some_groups(&suspects);
    match halt {
        Some(Halt::Cancelled) => Err(Refusal::cancelled()),
        Some(_) => Ok((run, Unchecked::TooLarge)),
        None => Ok((run, Unchecked::OnlyASample { groups, of: group_count(simulator.range) })),
    }
}

fn refused(refusal: Refusal, check: Check) -> Outcome {
    let unchecked = if check == Check::Never { Some(Unchecked::SwitchedOff) } else { None };
    Outcome { unchecked, refusal: Some(refusal), ..Outcome::default() }
}

/// `is_whole` says whether every round was checked.
fn why_unchecked(check: Check, is_whole: bool, races_unfinished: bool) -> Option<Unchecked> {
    if check == Check::Never {
        Some(Unchecked::SwitchedOff)
    } else if races_unfinished {
        Some(Unchecked::RaceCheckerFull)
    } else if is_whole {
        None
    } else if check == Check::Always {
        Some(Unchecked::PastLimits)
    } else {
        Some(Unchecked::TooLarge)
    }
}

/// The first element that differs, such as `out[3]`. Floats may differ by rounding, so they are left out.
fn first_disagreement(pair: &BufferPair) -> Option<String> {
    let parameter = pair.parameter;
    if parameter.kind != ParameterKind::Buffer || parameter.scalar.is_float() || parameter.is_struct {
        return None;
    }
    let mut bytes = pair.on_gpu.to_vec().into_iter().zip(pair.simulated.to_vec());
    let offset = bytes.position(|(on_gpu, simulated)| on_gpu != simulated)?;
    Some(format!("{}[{}]", pair.name, offset / parameter.element_bytes as usize))
}
