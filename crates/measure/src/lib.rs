//! The timed experiments and their statistics. Knows nothing of wgpu or the page.

mod bench;
mod conclusion;
mod curve;
mod kernels;
mod lanes;
mod measurement;
mod sampler;
mod staircase;
mod stored;
mod studies;
mod uneven;
mod waves;
mod ways;

pub use bench::{Bench, Clock, Output, Stopwatch, TimedLaunch, Work};
pub use conclusion::{Comparison, compare};
pub use curve::{Point, Spread};
pub use kernels::{KernelBench, KernelTimes, LeftOut, VariantLaunch, time_kernels_on};
pub use measurement::{Measurement, Study};
pub use sampler::Observer;
pub use staircase::period;
pub use studies::measure_on;
pub use ways::{MAX_UNEVEN_ITEMS, UnevenSetup, Way};
