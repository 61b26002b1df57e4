//! Several launches over shared buffers. One plain launch is the shortest sequence.
//!
//! A sequence lists its launches, and repeats the list for some rounds. `schedule.rs` has what is made of that.

mod blame;
mod buffer_error;
mod buffers;
mod checkpoints;
mod listed_launch;
mod on_gpu;
mod on_simulator;
mod rounds;
mod schedule;
mod scheduling;
mod tally;

pub use blame::blame_launch;
pub use buffers::NamedBuffer;
pub use checkpoints::Checkpoints;
pub use on_gpu::contents_in;
pub use on_simulator::SimulationState;
pub use schedule::Schedule;
pub use tally::Tally;
