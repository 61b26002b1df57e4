//! The figures of lesson steps, each as a question and as its answer, and that of a refused launch.
//!
//! The page draws those that need only sizes. Those in `run` need a simulation, so the engine draws them.

mod blocks;
mod launch;
mod pencil;
mod refusal;
mod request;
pub mod run;
mod sizes;
mod timing;

pub use launch::{Given, LaunchQuestion, count_sharing_x, items_sharing_x};
pub use refusal::refusal;
pub use request::request;
pub use sizes::{Sizing, sizes_compared};
pub use timing::{sweep_question, timing_question};
