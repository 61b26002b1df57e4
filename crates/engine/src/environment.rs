//! What the engine needs from the program that it runs in.

use std::ops::ControlFlow;

use ndrange_compiler::wgsl::STEP_BUDGET;
use ndrange_gpu_work::{GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_source::Line;
use ndrange_values::Bytes;

// The engine stays on one thread, so its futures need not be `Send`.
#[allow(async_fn_in_trait)]
pub trait Environment {
    /// Told now and then how many work-items the simulator has done. Breaking off cancels the run.
    fn progress(&self, _done: u32) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Told before a run that the loop on this line outlasted a short trial, and so may be endless.
    fn slow_loop(&self, _line: Line) {}

    /// Asked only for a request that names an adapter. `GpuError::Stopped` cancels the run.
    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        GpuRun { bindings: program.bindings, outputs: Err(GpuError::NoAdapter) }
    }

    /// Likewise. It gives the buffers as they are after each of `stops` launches.
    async fn run_sequence_on_gpu(
        &self,
        _sequence: GpuSequence,
        _stops: Vec<usize>,
    ) -> Result<Vec<Vec<Bytes>>, GpuError> {
        Err(GpuError::NoAdapter)
    }
}

/// An environment that has no GPU, and waits for the end.
pub struct NoGpu;

impl Environment for NoGpu {}

/// The steps after which a loop is taken to be endless.
#[derive(Clone, Copy, Debug)]
pub struct Budgets {
    pub simulator: ndrange_simulator::Budget,
    /// For each work-item.
    pub gpu_steps: u32,
}

impl Budgets {
    pub fn with_group_steps(self, group_steps: u64) -> Self {
        Self { simulator: ndrange_simulator::Budget { group_steps, ..self.simulator }, ..self }
    }
}

impl Default for Budgets {
    fn default() -> Self {
        Self { simulator: Default::default(), gpu_steps: STEP_BUDGET }
    }
}
