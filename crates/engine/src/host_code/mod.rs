//! Takes from a source's host code what it states: the launch, the arguments, and the order of several launches.

mod arguments;
mod keys;
mod launch;
mod sequence;

pub use arguments::{Stated, stated_arguments};
pub use keys::stated_launch;
pub use launch::is_stated_launch;
pub use sequence::as_sequence;
