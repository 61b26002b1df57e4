//! Chooses between the GPU and the simulator, and decides whether a run is checked.

use super::{Answer, Ready, Refusal, refusal};
use crate::compiler::wgsl::{self, MemoryLimits, Obstacle, Setting, Translation};
use crate::experiment::{Check, Engine, NotOnGpu, Problem, Status};
use crate::gpu::AdapterLimits;
use crate::simulator::{self, Halt, Watch};
use crate::trace::{GpuProgram, KernelRun};

/// A launch is checked beside its GPU run if it is within both: about a second on the simulator.
const SMALL_ITEMS: u32 = 1 << 16;
const SMALL_STEPS: u64 = 4_000_000;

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
        Self { adapter, group_steps: simulator::MAX_GROUP_STEPS, gpu_steps: wgsl::STEP_BUDGET, progress: &|_| {} }
    }
}

/// Runs a program and gives its bindings, or says why it could not.
pub trait OnGpu: AsyncFn(GpuProgram) -> Result<Vec<Vec<u8>>, String> {}

impl<F: AsyncFn(GpuProgram) -> Result<Vec<Vec<u8>>, String>> OnGpu for F {}

fn at_line(line: u32, code: &str, message: impl Into<String>) -> Problem {
    Problem { line: Some(line), ..Problem::new(code, message) }
}

impl Answer {
    pub(super) async fn run(&mut self, ready: &Ready, host: &Host<'_>, on_gpu: impl OnGpu) -> Result<(), Refusal> {
        let never = (ready.check == Check::Never).then_some("checking is switched off");
        match self.try_gpu(ready, host, on_gpu).await {
            Err((status, problem)) if ready.job.engine == Engine::Gpu => return Err((status, vec![problem])),
            Err((_, problem)) => {
                self.not_on_gpu = Some(problem);
                self.run = self.simulate(ready, host, simulator::MAX_LAUNCH_STEPS).map_err(stopped)?;
                self.unchecked = never;
            }
            Ok(run) => {
                let is_asked = ready.check == Check::Always;
                let too_large = Some("the launch is too large to check unasked");
                self.run = run;
                self.unchecked =
                    never.or(too_large.filter(|_| !is_asked && ready.job.range.item_count() > SMALL_ITEMS));
                if self.unchecked.is_none() {
                    match self.simulate(ready, host, if is_asked { simulator::MAX_LAUNCH_STEPS } else { SMALL_STEPS }) {
                        Ok(checked) => self.run.findings = checked.findings,
                        Err(_) if is_asked => self.unchecked = Some("the launch is past the simulator's limits"),
                        Err(_) => self.unchecked = too_large,
                    }
                }
            }
        }
        Ok(())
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

    fn simulate(&self, ready: &Ready, host: &Host, launch_steps: u64) -> Result<KernelRun, Halt> {
        let watch = Watch { group_steps: host.group_steps, launch_steps, progress: host.progress };
        simulator::run(&ready.program, ready.kernel, &ready.job.range, self.arguments.clone(), watch)
    }
}

fn stopped(halt: Halt) -> Refusal {
    match halt {
        Halt::OutOfSteps { line } => (Status::Stopped, vec![at_line(line, "OUT_OF_STEPS", halt.to_string())]),
        Halt::OutOfMemory => refusal(Status::Unsupported, "TOO_LARGE", halt.to_string()),
    }
}
