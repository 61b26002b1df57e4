//! The experiment and what is shown of it, as plain data. Knows nothing of the compiler, wgpu or the page.

pub mod experiment;
pub mod explain;
pub mod grid;
pub mod lessons;
pub mod schedule;
