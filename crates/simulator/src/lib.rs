//! Runs a compiled kernel on byte-addressed memory, with true barriers. It knows nothing of the GPU or the page.
//!
//! `lowering` turns the IR into `bytecode`, and `execution` runs that. Groups run one after another, and within one,
//! each work-item runs up to the next barrier in turn. `races`, `inspection` and `cost` only observe.

mod activity;
mod blocks;
mod bytecode;
mod cost;
mod execution;
mod inspection;
mod item;
mod limits;
mod lowering;
mod memory;
mod object;
mod pointer;
mod profiling;
mod races;
mod simulation;
mod value;

pub use activity::Activity;
pub use inspection::history::History;
pub use limits::{Budget, Halt};
pub use simulation::{NeededLength, Sample, Simulation, Simulator};
