//! Carries out one launch, on the GPU or the simulator, and writes what comes of it into its report.

use ndrange_compiler::wgsl::{self, Obstacle, Translation};
use ndrange_experiment::EngineChoice;
use ndrange_gpu_work::GpuRun;
use ndrange_protocol::{Report, Request, Shader, Unchecked};
use ndrange_simulator::{Activity, Budget, Halt, History, Simulation};

use super::decisions::{BufferPair, Launches, Rechecked, Simulated, checked_sample};
use crate::environment::{Budgets, Environment};
use crate::preparation::PreparedLaunch;
use crate::refusal::Refusal;

/// A driver's time grows faster than a shader's size. SwiftShader takes about a second at this one.
const LONG_SHADER: u64 = 600;
/// In statements: a few seconds on the simulator, at worst.
const SMALL_WORK: u64 = 300_000_000;

pub struct SingleLaunch<'a, E> {
    pub request: &'a Request,
    pub prepared: &'a PreparedLaunch<'a>,
    /// It comes with the arguments, and gets the WGSL and the results.
    pub report: &'a mut Report,
    pub budgets: Budgets,
    pub environment: &'a E,
    /// `None` until the simulator has run. It runs at most once.
    pub observed: Option<Observed>,
}

/// What the simulator saw besides the results.
#[derive(Default)]
pub struct Observed {
    /// `None` if the simulation did not run to its end.
    pub activity: Option<Activity>,
    pub history: Option<History>,
}

impl<E: Environment> Launches for SingleLaunch<'_, E> {
    fn engine_choice(&self) -> EngineChoice {
        self.prepared.job.engine
    }

    fn round_count(&self) -> usize {
        1
    }

    fn most_items(&self) -> u32 {
        self.prepared.job.range.item_count()
    }

    /// It is always worth starting, since the simulator's budget stops it in time.
    fn rounds_within(&self, _steps: u64) -> usize {
        1
    }

    async fn run_on_gpu(&mut self) -> Result<(), Refusal> {
        let translation = self.translate();
        if let Some(reason) = &self.prepared.job.not_on_gpu
            && !(reason.is_only_for_its_groups() && translation.is_ok())
        {
            return Err(Refusal::declined(reason.problem()));
        }
        let Translation { program, reader, size, .. } =
            translation.map_err(|obstacle| Refusal::obstructed(&obstacle, self.prepared.headers))?;
        if self.is_quicker_to_simulate(size) {
            let message = "This kernel is so long that the simulator is done before a driver could compile it.";
            return Err(Refusal::beyond_wgsl(message));
        }
        let GpuRun { bindings, outputs } = self.environment.run_on_gpu(program).await;
        reader.restore(&mut self.report.arguments, &bindings);
        let run = reader.read(&self.report.arguments, &outputs?);
        self.report.run = run.map_err(|cause| Refusal::of_shader(cause, self.report.language))?;
        Ok(())
    }

    fn run_on_simulator(&mut self, checked_rounds: usize, budget: Budget) -> Simulated {
        let Simulation { halt, run, races_unfinished, .. } = self.simulate(checked_rounds > 0, budget);
        self.report.run = run;
        Simulated { races_unfinished, refusal: halt.map(|halt| Refusal::halted(&halt, self.prepared.headers)) }
    }

    fn recheck(&mut self, rounds: usize, budget: Budget) -> Result<Rechecked<'_>, Refusal> {
        if rounds == 0 {
            return Ok(Rechecked::default());
        }
        let Simulation { halt, run, races_unfinished, .. } = self.simulate(true, budget);
        if halt == Some(Halt::Cancelled) {
            return Err(Refusal::cancelled());
        }
        // The findings of a part of the launch are better than none, but must not replace the GPU's of all of it.
        if halt.is_none() || self.report.run.findings.is_empty() {
            self.report.run.findings = run.findings;
        }
        self.report.run.warnings = run.warnings;
        if halt.is_some() {
            return Ok(Rechecked::default());
        }
        let mut buffers = Vec::new();
        let results = self.report.run.buffers.iter().zip(run.buffers);
        for (parameter, result) in self.report.parameters.iter().zip(results) {
            if let (Some(on_gpu), Some(simulated)) = result {
                buffers.push(BufferPair { name: &parameter.name, parameter, on_gpu, simulated });
            }
        }
        Ok(Rechecked { rounds, races_unfinished, buffers })
    }

    fn check_a_sample(&mut self, budget: Budget) -> Result<Unchecked, Refusal> {
        let progress = |done| self.environment.progress(done);
        let simulator = self.prepared.simulator(&self.report.arguments, budget, &progress);
        let (sampled, unchecked) = checked_sample(&simulator, &self.report.run.findings)?;
        self.report.run.complete_with(sampled);
        Ok(unchecked)
    }
}

impl<E: Environment> SingleLaunch<'_, E> {
    /// Tells the environment of a loop that outlasted the trial of the arguments.
    pub fn warn_of_slow_loop(&self) {
        if let Some(sample) = &self.prepared.sample
            && let Some(Halt::OutOfSteps { line }) = sample.halt
        {
            self.environment.slow_loop(line);
        }
    }

    /// The report gets the WGSL, which is worth showing even where it cannot run.
    pub fn translate(&mut self) -> Result<Translation, Obstacle> {
        let setting = self.prepared.setting(&self.report.arguments, self.request.adapter, self.budgets);
        let translation = wgsl::translate(self.prepared.program, &setting)?;
        if let Some(piece) = translation.program.pieces.first() {
            self.report.wgsl = Some(Shader { text: piece.wgsl.clone(), lines: translation.source_lines.clone() });
        }
        Ok(translation)
    }

    fn simulate(&mut self, checks: bool, budget: Budget) -> Simulation {
        let progress = |done| self.environment.progress(done);
        let keeps_history = self.request.observers.history && self.estimated_steps().is_none_or(History::may_hold);
        let simulator = self.prepared.simulator(&self.report.arguments, budget, &progress);
        let mut simulation = simulator.run(checks, keeps_history);
        let activity = if simulation.halt.is_none() { Some(simulation.activity.clone()) } else { None };
        self.observed = Some(Observed { activity, history: simulation.history.take() });
        simulation
    }

    fn estimated_steps(&self) -> Option<u64> {
        self.prepared.sample.as_ref()?.steps_of_launch(&self.prepared.job.range)
    }

    fn is_quicker_to_simulate(&self, shader_size: u64) -> bool {
        let Some(steps) = self.estimated_steps() else { return false };
        let work = (steps + u64::from(self.most_items())).saturating_mul(shader_size);
        self.engine_choice() == EngineChoice::Auto && shader_size > LONG_SHADER && work < SMALL_WORK
    }
}
