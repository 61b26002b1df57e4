//! Turns a request into a report: it compiles, guesses arguments, runs on the GPU or the simulator, and grades.
//! Knows nothing of wgpu or the page.

mod arguments;
mod build;
mod calls;
mod comparison;
mod cuda_program;
mod engine;
mod environment;
mod execution;
mod expecting;
mod export;
mod grading;
mod guessing;
mod host_code;
mod host_program;
mod notes;
mod numbers;
mod preparation;
mod refusal;
mod sequence;
mod sequences;
mod timing;
mod wgsl_page;

pub use build::WgslReader;
pub use calls::LocalEngine;
pub use engine::{Effort, Engine};
pub use environment::{Budgets, Environment, NoGpu};
