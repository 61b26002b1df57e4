//! Chooses between the GPU and the simulator, and decides whether a run is checked.

use ndrange_compiler::wgsl::{self, MemoryLimits, Obstacle, Setting, Translation};
use ndrange_lab_core::experiment::{Check, Engine, NotOnGpu, Problem, Status};
use ndrange_simulator::{Halt, Simulation, Watch};
use ndrange_trace::{AdapterLimits, GpuProgram, KernelRun};

use super::answer::{Answer, Ready, Refusal, at_line, refusal};

/// A launch is checked beside its GPU run if it is within both: about a second on the simulator.
const SMALL_ITEMS: u32 = 1 << 16;
const SMALL_STEPS: u64 = 4_000_000;
const TOO_LARGE: &str = "the launch is too large to check unasked";

/// What the workbench runs on.
pub struct Host<'a> {
    pub adapter: Option<&'a AdapterLimits>,
    /// The budgets of a simulated group, and of a work-item on the GPU.
    pub group_steps: u64,
    pub gpu_steps: u32,
    /// Told now and then how many items the simulator has done.
    pub progress: &'a dyn Fn(u32),
}

impl<'a> Host<'a> {
    pub fn new(adapter: Option<&'a AdapterLimits>) -> Self {
        Self {
            adapter,
            group_steps: ndrange_simulator::MAX_GROUP_STEPS,
            gpu_steps: wgsl::STEP_BUDGET,
            progress: &|_| {},
        }
    }

    pub(super) fn watch(&self) -> Watch<'a> {
        Watch {
            group_steps: self.group_steps,
            launch_steps: ndrange_simulator::MAX_LAUNCH_STEPS,
            check: false,
            focus: None,
            progress: self.progress,
        }
    }
}

/// Runs a program and gives its bindings, or says why it could not.
pub trait OnGpu: AsyncFn(GpuProgram) -> Result<Vec<Vec<u8>>, String> {}

impl<F: AsyncFn(GpuProgram) -> Result<Vec<Vec<u8>>, String>> OnGpu for F {}

impl Answer {
    pub(super) async fn run(&mut self, ready: &Ready, host: &Host<'_>, on_gpu: impl OnGpu) -> Result<(), Refusal> {
        let (wanted, is_asked) = (ready.check != Check::Never, ready.check == Check::Always);
        let simulate =
            |answer: &Self, launch_steps| answer.simulate(ready, Watch { launch_steps, check: wanted, ..host.watch() });
        let partial =
            |simulation: &Simulation| simulation.races_unfinished.then_some("the race checker ran out of memory");
        self.unchecked = (!wanted).then_some("checking is switched off");
        match self.try_gpu(ready, host, on_gpu).await {
            Err((status, problem)) if ready.job.engine == Engine::Gpu => return Err((status, vec![problem])),
            Err((_, problem)) => {
                let simulation = simulate(self, ndrange_simulator::MAX_LAUNCH_STEPS);
                self.unchecked = self.unchecked.or(partial(&simulation));
                self.not_on_gpu = Some(problem);
                return self.adopt(simulation);
            }
            Ok(run) => self.run = run,
        }
        if is_asked || (wanted && ready.job.range.item_count() <= SMALL_ITEMS) {
            let simulation = simulate(self, if is_asked { ndrange_simulator::MAX_LAUNCH_STEPS } else { SMALL_STEPS });
            self.unchecked = match simulation.halt {
                None => partial(&simulation),
                Some(_) if is_asked => Some("the launch is past the simulator's limits"),
                Some(_) => Some(TOO_LARGE),
            };
            self.disagreement = self.first_difference(&simulation.run).filter(|_| simulation.halt.is_none());
            if simulation.halt.is_none() || self.run.findings.is_empty() {
                self.run.findings = simulation.run.findings;
            }
        } else if wanted {
            self.unchecked = Some(TOO_LARGE);
        }
        Ok(())
    }

    pub(super) fn adopt(&mut self, simulation: Simulation) -> Result<(), Refusal> {
        self.run = simulation.run;
        simulation.halt.map_or(Ok(()), |halt| Err(stopped(halt)))
    }

    /// Floats may differ by rounding, so they are left out.
    fn first_difference(&self, other: &KernelRun) -> Option<String> {
        let buffers = self.parameters.iter().zip(self.run.buffers.iter().zip(&other.buffers));
        buffers.filter(|(parameter, _)| !parameter.scalar.is_float() && !parameter.is_struct).find_map(
            |(parameter, (ours, theirs))| {
                let byte = ours.as_ref()?.iter().zip(theirs.as_ref()?).position(|(ours, theirs)| ours != theirs)?;
                Some(format!("{}[{}]", parameter.name, byte / parameter.element_bytes as usize))
            },
        )
    }

    async fn try_gpu(
        &mut self,
        ready: &Ready,
        host: &Host<'_>,
        on_gpu: impl OnGpu,
    ) -> Result<KernelRun, (Status, Problem)> {
        let adapter = host.adapter.copied().unwrap_or_else(AdapterLimits::webgpu_default);
        let limits = MemoryLimits {
            storage_buffers: adapter.storage_buffers,
            buffer_bytes: adapter.binding_bytes.min(adapter.buffer_bytes),
            local_bytes: adapter.local_memory_bytes,
        };
        let (kernel, range) = (ready.kernel, &ready.job.range);
        let setting = Setting { kernel, range, arguments: &self.arguments, limits, step_budget: host.gpu_steps };
        // The WGSL is worth showing even where it cannot run.
        let translation = wgsl::translate(&ready.program, &setting);
        if let Ok(Translation { program, source_lines, .. }) = &translation {
            self.wgsl = program.pieces.first().map(|piece| (piece.wgsl.clone(), source_lines.clone()));
        }
        let unsupported = |problem| (Status::Unsupported, problem);
        if let Some(reason) = &ready.job.not_on_gpu {
            return Err(unsupported(reason.problem()));
        }
        let Translation { program, reader, .. } =
            translation.map_err(|Obstacle { line, reason }| unsupported(at_line(line, "BEYOND_WGSL", reason + ".")))?;
        let bindings = on_gpu(program).await.map_err(|cause| unsupported(NotOnGpu::Failed(cause).problem()))?;
        reader.read(&self.arguments, &bindings).map_err(|line| {
            let message = "A work-item ran past the GPU's budget of steps in this loop. Does it ever end?";
            (Status::Stopped, at_line(line, "OUT_OF_STEPS", message))
        })
    }

    pub(super) fn simulate(&self, ready: &Ready, watch: Watch) -> Simulation {
        ndrange_simulator::run(&ready.program, ready.kernel, &ready.job.range, self.arguments.clone(), watch)
    }
}

fn stopped(halt: Halt) -> Refusal {
    match halt {
        Halt::OutOfSteps { line } => (Status::Stopped, vec![at_line(line, "OUT_OF_STEPS", halt.to_string())]),
        Halt::OutOfMemory => refusal(Status::Unsupported, "TOO_LARGE", halt.to_string()),
    }
}
