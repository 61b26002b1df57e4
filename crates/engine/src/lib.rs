//! Turns a request into a report: it compiles, guesses arguments, runs on the GPU or the simulator, and grades.
//! Knows nothing of wgpu or the page.

mod arguments;
mod build;
mod calls;
mod comparison;
mod engine;
mod environment;
mod execution;
mod expecting;
mod exporting;
mod grading;
mod guessing;
mod notes;
mod numbers;
mod preparation;
mod refusal;
mod sequence;
mod sequences;
mod timing;

pub use build::WgslReader;
pub use calls::LocalEngine;
pub use engine::{Effort, Engine};
pub use environment::{Budgets, Environment, NoGpu};
