//! wgpu: the device, dispatches and read-back. The same code natively and on the web; knows nothing of the page.

mod adapter;
mod device;
mod kernel;
mod recorder;
mod shader;
mod studies;
mod timer;
#[cfg(target_arch = "wasm32")]
mod web;

pub use adapter::Adapter;
pub use device::Gpu;
pub use kernel::LoadedKernel;
pub use recorder::Recorder;
pub use studies::measure;
pub use timer::{Timer, TimerOptions};
