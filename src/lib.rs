//! What other Rust programs can use of NDRange Lab.

pub use ndrange_lab_core::{experiment, explain, grid, lessons, schedule};
pub use {ndrange_launch as launch, ndrange_text as fields, ndrange_text as text, ndrange_trace as trace};

pub mod gpu {
    pub use ndrange_gpu::{Adapter, Gpu, LoadedKernel, Recorder, Timer, TimerOptions};
    pub use ndrange_measure::{Bench, Clock, Output, TimedLaunch, Work};
    pub use ndrange_trace::{AdapterLimits, BATCH_ITEMS, GpuError, MAX_GROUPS_PER_AXIS, dispatches};
}

pub mod measure {
    pub use ndrange_gpu::measure;
    pub use ndrange_measure::*;
}
