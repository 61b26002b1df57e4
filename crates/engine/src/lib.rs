//! Turns a request into a report: it compiles, guesses arguments, runs on the GPU or the simulator, and grades.
//! Knows nothing of wgpu or the page.
//!
//! A request goes through `build`, then `preparation` (with `host_code`, `guessing` and `arguments`), and then
//! `running`. `diagnosis` weighs its findings against the guesses.
//! `sequence` prepares many launches at once. `grading`, `drafting`, `timing`, `drawing` and `exporting` build on these.

mod arguments;
mod build;
mod calls;
mod comparison;
mod diagnosis;
mod drafting;
mod drawing;
mod engine;
mod environment;
mod exporting;
mod grading;
mod guessing;
mod host_code;
mod memory_limits;
mod numbers;
mod own_launch;
mod parameters;
mod preparation;
mod refusal;
mod running;
mod sequence;
mod timing;

pub use build::WgslReader;
pub use calls::LocalEngine;
pub use engine::{Effort, Engine};
pub use environment::{Budgets, Environment, NoGpu};
