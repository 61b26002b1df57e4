//! The crates together, against a GPU and PoCL. One binary, since linking wgpu is slow.

mod architecture;
mod code;
#[path = "../common/mod.rs"]
mod common;
mod cuda;
mod drivers;
mod emulation;
mod explain;
mod exported;
mod generator;
mod grid;
mod habits;
mod imports;
mod kernels;
mod launches;
mod lessons;
mod links;
mod measure;
mod opencl;
mod recorder;
mod shaders;
mod support;
mod timing;
mod waves;
mod wgsl;
mod wide;
