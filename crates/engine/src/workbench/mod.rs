//! Takes an experiment with its own kernel from source to buffers. It runs in the worker, and knows nothing of the page.

mod answer;
mod arguments;
mod engines;
mod guesses;
mod host_program;
mod reply;

pub use answer::{Answer, answer, inspect, simulated};
pub use arguments::{Parameter, Spec};
pub use engines::{Host, OnGpu};
pub use host_program::host_program;
