//! The device, dispatches and read-back, by way of wgpu. The same code runs natively and on the web, and it knows
//! nothing of the page.

mod adapter;
mod batches;
mod device;
mod kernel;
mod kernel_timer;
mod recorder;
mod resident;
mod sequence;
mod shader;
mod studies;
mod timer;
#[cfg(target_arch = "wasm32")]
mod web;

pub use adapter::Adapter;
pub use batches::TimerOptions;
pub use device::Gpu;
pub use kernel::LoadedKernel;
pub use kernel_timer::time_kernels;
pub use recorder::Recorder;
pub use sequence::LoadedSequence;
pub use studies::measure;
pub use timer::Timer;
