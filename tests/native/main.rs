//! Everything but the page, tested natively. One binary, since linking wgpu is slow.

mod code;
mod drivers;
mod explain;
mod grid;
mod launches;
mod links;
mod opencl;
mod recorder;
mod sizes;
mod support;
