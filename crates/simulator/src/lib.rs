//! Runs a compiled kernel on byte-addressed memory, with true barriers. Knows nothing of the GPU or the page.
//!
//! Groups run one after another. Within one, each work-item runs up to the next barrier in turn. The race checker and
//! the inspector only observe.

mod bytecode;
mod describe;
mod execute;
mod inspector;
mod lowering;
mod machine;
mod memory;
mod printf;
mod races;
mod runner;
mod simulation;
mod watch;

pub use inspector::{Focus, Inspection};
pub use simulation::{Simulation, run};
pub use watch::{Halt, MAX_GROUP_STEPS, MAX_LAUNCH_STEPS, Watch};
