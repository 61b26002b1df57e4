//! Several launches over shared buffers. One plain launch is the shortest sequence.

mod buffers;
mod on_gpu;
mod on_simulator;
mod rounds;
mod run;
mod schedule;
mod tally;

pub use buffers::NamedBuffer;
pub use on_simulator::Progress;
pub use run::{Outcome, play};
pub use schedule::Schedule;
