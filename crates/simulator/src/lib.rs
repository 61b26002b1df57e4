//! Runs a compiled kernel on byte-addressed memory, with true barriers. It knows nothing of the GPU or the page.
//!
//! `lowering` turns the IR into `bytecode`, and `execution` runs that. Groups run one after another, from barrier to
//! barrier. Each instruction runs for up to 128 work-items at once, or for one at a time where their order matters.
//! `races`, `inspection` and `cost` only observe.

mod activity;
mod allocation;
mod blocks;
mod bytecode;
mod cost;
mod execution;
mod formulas;
mod group;
mod inspection;
mod lanes;
mod limits;
mod lowering;
mod memory;
mod object;
mod pointer;
mod profiling;
mod races;
mod registers;
mod selecting;
mod simulation;
mod value;

pub use activity::Activity;
pub use execution::machine::{Buffers, Order};
pub use group::group_count;
pub use inspection::history::History;
pub use inspection::survey::Survey;
pub use limits::{Budget, Halt};
pub use simulation::{NeededLength, Sample, Simulation, Simulator};
