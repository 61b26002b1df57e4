//! Shaders and buffers that are ready for a GPU, and the limits of an adapter. It is plain data, so the compiler can
//! make it without wgpu.

mod adapter;
mod program;

pub use adapter::{AdapterLimits, GpuError};
pub use program::{Binding, Emulated, GpuCall, GpuProgram, GpuRun, GpuSequence, Piece, ROUND_VALUES, TimedKernel};
