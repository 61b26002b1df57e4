//! Everything but the page, tested natively. One binary, since linking wgpu is slow.

mod checks;
mod code;
mod compiler;
mod drivers;
mod exercises;
mod explain;
mod generator;
mod grid;
mod inspection;
mod kernels;
mod launches;
mod lessons;
mod links;
mod measure;
mod opencl;
mod paste;
mod recorder;
mod schedule;
mod sizes;
mod support;
mod wgsl;
