//! Runs a compiled kernel on byte-addressed memory, with true barriers. Knows nothing of the GPU or the page.
//!
//! Groups run one after another. Within one, each work-item runs up to the next barrier in turn. The race checker, the
//! history, the inspector and the count of costs only observe.

mod activity;
mod blocks;
mod bytecode;
mod counting;
mod describe;
mod event;
mod execute;
mod flows;
mod fusion;
mod history;
mod images;
mod inspector;
mod limits;
mod lockstep;
mod loops;
mod lowering;
mod machine;
mod memory;
mod narrator;
mod pointer;
mod printf;
mod races;
mod requests;
mod retried_reads;
mod runner;
mod simulation;
mod strides;
mod warps;

pub use activity::Activity;
pub use history::History;
pub use limits::{Budget, Halt};
pub use simulation::{Sample, Simulation, Simulator};
