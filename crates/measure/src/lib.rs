//! The timed experiments and their statistics. Knows nothing of wgpu or the page.

mod bench;
mod conclusion;
mod curve;
mod kernels;
mod lanes;
mod measurement;
mod rounds;
mod sampler;
mod speed;
mod staircase;
mod stored;
mod studies;
mod uneven;
mod waves;
mod ways;

pub use bench::{Bench, Clock, Job, Output, TimedLaunch, VariantLaunch, Work};
pub use conclusion::{Comparison, compare};
pub use curve::{Point, Spread};
pub use kernels::{KernelBench, KernelTimes, LeftOut, time_kernels_on};
pub use measurement::{Measurement, Study};
pub use speed::Speed;
pub use staircase::period;
pub use studies::{Observer, measure_on};
pub use ways::{MAX_UNEVEN_ITEMS, UnevenSetup, Way};
