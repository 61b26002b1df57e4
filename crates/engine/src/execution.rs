//! Chooses between the GPU and the simulator, and decides whether a run is checked.

use ndrange_compiler::wgsl::{self, Obstacle, Translation};
use ndrange_experiment::{Check, Code, EngineChoice, Parameter, ParameterKind, Problem};
use ndrange_findings::KernelRun;
use ndrange_gpu_work::GpuRun;
use ndrange_protocol::{Report, Request, Shader, Unchecked};
use ndrange_simulator::{Activity, Budget, Halt, History, Simulation};
use ndrange_values::Bytes;

use crate::environment::{Budgets, Environment};
use crate::preparation::Ready;
use crate::refusal::Refusal;

/// A launch is checked beside its GPU run if it is within both: about a second on the simulator.
pub const SMALL_ITEMS: u32 = 1 << 16;
pub const SMALL_STEPS: u64 = 4_000_000;

/// A driver's time grows faster than a shader's size. SwiftShader takes about a second at this one.
const LONG_SHADER: u64 = 600;
/// In statements: a few seconds on the simulator, at worst.
const SMALL_WORK: u64 = 300_000_000;

pub struct Execution<'a, E> {
    pub request: &'a Request,
    pub ready: &'a Ready<'a>,
    pub budgets: Budgets,
    pub environment: &'a E,
    /// Counts up with each simulation.
    pub simulations: &'a mut u32,
    /// Of a simulation that ran to its end.
    pub activity: Option<Activity>,
}

impl<E: Environment> Execution<'_, E> {
    pub async fn run(&mut self, report: &mut Report) -> Result<Option<History>, Refusal> {
        if let Some(Halt::OutOfSteps { line }) = self.ready.sample.as_ref().and_then(|sample| sample.halt.clone()) {
            self.environment.slow_loop(line);
        }
        report.unchecked = (self.request.observers.check == Check::Never).then_some(Unchecked::SwitchedOff);
        match self.on_gpu(report).await {
            Ok(run) => {
                report.run = run;
                self.check_beside_gpu(report)
            }
            Err(refusal) if self.ready.job.engine == EngineChoice::Gpu || refusal.problem.code == Code::Cancelled => {
                Err(refusal)
            }
            Err(refusal) => {
                report.not_on_gpu = Some(refusal.problem);
                self.on_simulator(report)
            }
        }
    }

    pub fn on_simulator(&mut self, report: &mut Report) -> Result<Option<History>, Refusal> {
        let Simulation { halt, run, races_unfinished, history, .. } = self.simulate(report, self.budgets.simulator);
        report.unchecked = report.unchecked.or(races_unfinished.then_some(Unchecked::RaceCheckerFull));
        report.run = run;
        match halt {
            Some(halt) => Err(Refusal::halted(&halt, &report.headers)),
            None => Ok(history),
        }
    }

    pub fn check_beside_gpu(&mut self, report: &mut Report) -> Result<Option<History>, Refusal> {
        let whole = self.budgets.simulator;
        let check = self.request.observers.check;
        let (budget, if_halted) = match check {
            Check::Always => (whole, Unchecked::PastLimits),
            Check::Auto if self.ready.job.range.item_count() <= SMALL_ITEMS => {
                (Budget { launch_steps: SMALL_STEPS, ..whole }, Unchecked::TooLarge)
            }
            Check::Auto | Check::Never => {
                report.unchecked.get_or_insert(Unchecked::TooLarge);
                return Ok(None);
            }
        };
        let Simulation { halt, run, races_unfinished, history, .. } = self.simulate(report, budget);
        match halt {
            Some(Halt::Cancelled) => return Err(Refusal::cancelled()),
            Some(_) => report.unchecked = Some(if_halted),
            None => {
                report.unchecked = races_unfinished.then_some(Unchecked::RaceCheckerFull);
                report.disagreement = first_difference(report, &run);
            }
        }
        if halt.is_none() || report.run.findings.is_empty() {
            report.run.findings = run.findings;
        }
        Ok(history)
    }

    fn simulate(&mut self, report: &Report, budget: Budget) -> Simulation {
        *self.simulations += 1;
        let observers = self.request.observers;
        let progress = |done| self.environment.progress(done);
        let keeps_history = observers.history && self.estimated_steps().is_none_or(History::may_hold);
        let simulation = self
            .ready
            .simulator(&report.arguments, budget, &progress)
            .run(observers.check != Check::Never, keeps_history);
        self.activity = simulation.halt.is_none().then(|| simulation.activity.clone());
        simulation
    }

    async fn on_gpu(&self, report: &mut Report) -> Result<KernelRun, Refusal> {
        let translation = self.translate(report);
        if let Some(reason) = &self.ready.job.not_on_gpu {
            return Err(Refusal::declined(reason.problem()));
        }
        let Translation { program, reader, size, .. } =
            translation.map_err(|obstacle| Refusal::obstructed(&obstacle, &report.headers))?;
        if self.is_quicker_to_simulate(size) {
            let message = "This kernel is so long that the simulator is done before a driver could compile it.";
            return Err(Refusal::declined(Problem::new(Code::BeyondWgsl, message)));
        }
        let GpuRun { bindings, outputs } = self.environment.run_on_gpu(program).await;
        reader.restore(&mut report.arguments, &bindings);
        reader.read(&report.arguments, &outputs?).map_err(|cause| Refusal::of_shader(cause, report.language))
    }

    fn estimated_steps(&self) -> Option<u64> {
        self.ready.sample.as_ref()?.steps_of_launch(&self.ready.job.range)
    }

    fn is_quicker_to_simulate(&self, shader_size: u64) -> bool {
        let job = &self.ready.job;
        let work =
            self.estimated_steps().map(|steps| (steps + u64::from(job.range.item_count())).saturating_mul(shader_size));
        job.engine == EngineChoice::Auto && shader_size > LONG_SHADER && work.is_some_and(|work| work < SMALL_WORK)
    }

    /// The report gets the WGSL, which is worth showing even where it cannot run.
    pub fn translate(&self, report: &mut Report) -> Result<Translation, Obstacle> {
        let translation = wgsl::translate(
            self.ready.program,
            &self.ready.setting(&report.arguments, self.request.adapter, self.budgets),
        )?;
        report.wgsl = translation
            .program
            .pieces
            .first()
            .map(|piece| Shader { text: piece.wgsl.clone(), lines: translation.source_lines.clone() });
        Ok(translation)
    }
}

/// Floats may differ by rounding, so they are left out.
pub fn first_disagreement(name: &str, parameter: &Parameter, ours: &Bytes, theirs: &Bytes) -> Option<String> {
    if parameter.kind != ParameterKind::Buffer || parameter.scalar.is_float() || parameter.is_struct {
        return None;
    }
    let byte = ours.to_vec().iter().zip(theirs.to_vec()).position(|(&ours, theirs)| ours != theirs)?;
    Some(format!("{name}[{}]", byte / parameter.element_bytes as usize))
}

fn first_difference(report: &Report, other: &KernelRun) -> Option<String> {
    let mut buffers = report.parameters.iter().zip(report.run.buffers.iter().zip(&other.buffers));
    buffers.find_map(|(parameter, (ours, theirs))| {
        first_disagreement(&parameter.name, parameter, ours.as_ref()?, theirs.as_ref()?)
    })
}
