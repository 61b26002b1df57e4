//! Several launches over shared buffers. One plain launch is the shortest sequence.

mod buffers;
mod on_gpu;
mod on_simulator;
mod rounds;
mod schedule;
mod tally;

pub use buffers::NamedBuffer;
pub use on_gpu::contents_in;
pub use on_simulator::SimulationState;
pub use schedule::{Schedule, blame_launch};
pub use tally::Tally;
