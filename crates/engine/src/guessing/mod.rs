//! Arguments and a launch under which a pasted kernel does some work: read off its code, and then tried on the simulator.

mod file_sizes;
mod first;
mod fitting;
mod guessed;
mod images;
mod indexing;
mod integers;
mod launch;
mod lengths;
mod names;
mod origins;
mod roles;
mod trial;
mod use_finder;
mod uses;

pub use file_sizes::FileSizes;
pub use first::{Known, first_guess};
pub use fitting::{fit, with_inputs};
pub use guessed::Guessed;
pub use integers::Integer;
pub use launch::guessed_launch;
pub use lengths::fit_lengths;
pub use names::names_a_size;
pub use roles::{Role, covered_sizes, problem_sizes};
pub use trial::{MOST_FILLED_BYTES, Trial, length_of, with_length};
pub use use_finder::is_plain_size;
pub use uses::{Inputs, Uses};
