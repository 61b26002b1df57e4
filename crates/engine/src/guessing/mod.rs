//! Arguments and a launch under which a pasted kernel works: read off its code, and then tried on the simulator.

mod file_sizes;
mod first;
mod fitting;
mod images;
mod indexing;
mod launch;
mod lengths;
mod names;
mod origins;
mod trial;
mod use_finder;
mod uses;

pub use file_sizes::FileSizes;
pub use first::first_guess;
pub use fitting::{Guessed, fit};
pub use launch::guessed_launch;
pub use trial::{Trial, with_length};
pub use uses::Uses;
