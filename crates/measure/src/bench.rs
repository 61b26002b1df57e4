//! What a timing asks of a device.

use ndrange_gpu_work::GpuError;
use ndrange_text::duration;
use serde::{Deserialize, Serialize};

/// One 1D launch of the timed kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimedLaunch {
    pub local: u32,
    pub groups: u32,
    pub offset: u32,
    /// Items from this global ID on return at once.
    pub guard: Option<u32>,
}

/// Launches that are timed together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    pub launches: Vec<TimedLaunch>,
    /// Each round is 16 multiply-adds.
    pub rounds: u32,
}

impl Work {
    pub fn plain(groups: u32, local: u32, rounds: u32) -> Self {
        Self { launches: vec![TimedLaunch { local, groups, offset: 0, guard: None }], rounds }
    }

    /// The size of the output buffer, which has one word for each item.
    pub fn bytes(&self) -> u64 {
        let ends = self.launches.iter().map(|launch| launch.offset + launch.groups * launch.local);
        4 * u64::from(ends.max().unwrap_or(1))
    }
}

/// One launch to time: a variant of a kernel, both by their indices. A variant is the kernel with one local size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariantLaunch {
    pub kernel: usize,
    /// `None` only restores the kernel's buffers.
    pub variant: Option<usize>,
    /// Of so many groups, one runs.
    pub one_in: u32,
}

/// Anything that is timed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Job {
    /// The experiments' kernel.
    Work(Work),
    /// One of the visitor's.
    Variant(VariantLaunch),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Clock {
    Timestamps {
        step_ms: f64,
    },
    /// `fixed_ms` is what an empty submission takes; it is taken off every sample.
    Wall {
        step_ms: f64,
        fixed_ms: f64,
    },
}

impl Clock {
    /// The smallest difference that it can show.
    pub(crate) fn step_ms(self) -> f64 {
        match self {
            Self::Timestamps { step_ms } | Self::Wall { step_ms, .. } => step_ms,
        }
    }

    pub fn description(self) -> String {
        match self {
            Self::Timestamps { step_ms } => format!("GPU timestamps, in steps of {}", duration(step_ms)),
            Self::Wall { fixed_ms, .. } => {
                format!("Batches on the wall clock, less a fixed cost of {}", duration(fixed_ms))
            }
        }
    }
}

/// What some work left in the output buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// A hash of the wanted elements.
    pub hash: u64,
    /// How many of the wanted elements were written, and how many beyond them.
    pub written: u32,
    pub written_beyond: u32,
}

/// A device that can be timed. Tests use a model of one.
#[allow(async_fn_in_trait)]
pub trait Bench {
    fn clock(&self) -> Clock;
    /// The wall clock, from any start.
    fn now_ms(&self) -> f64;
    /// How long the answer to an empty submission takes, during which the GPU is idle.
    fn round_trip_ms(&self) -> f64;
    /// Milliseconds for `job` to run `repeats` times, submitted `per_submission` at a time.
    async fn time(&mut self, job: &Job, repeats: u32, per_submission: u32) -> Result<f64, GpuError>;
    /// Runs `work` once. The first `wanted` elements are those that it should write.
    async fn output(&mut self, work: &Work, wanted: u32) -> Result<Output, GpuError>;
}
