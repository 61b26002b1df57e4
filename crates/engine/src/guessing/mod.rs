//! Arguments and a launch under which a pasted kernel works: read off its code, and then tried on the simulator.

mod first;
mod fitting;
mod images;
mod launch;
mod trial;
mod uses;

pub use first::first_guess;
pub use fitting::{Guessed, fit};
pub use launch::suited_launch;
pub use trial::{Subject, with_length};
pub use uses::Uses;
