//! Compiles, runs and grades kernels, and reads pasted text. Knows nothing of wgpu or the page.

pub mod exercises;
pub mod paste;
pub mod workbench;
