//! Arguments and a launch under which a pasted kernel works: read off its code, and then tried on the simulator.

mod first;
mod fitting;
mod images;
mod launch;
mod lengths;
mod names;
mod trial;
mod use_finder;
mod uses;

pub use first::first_guess;
pub use fitting::{Guessed, fit};
pub use launch::guessed_launch;
pub use trial::{Trial, with_length};
pub use uses::Uses;
