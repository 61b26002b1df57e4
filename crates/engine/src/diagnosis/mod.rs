//! Weighs a run's findings against what was guessed, and looks for the faults that a round guess would hide.
//!
//! `bench.rs` runs the kernel in other cases, and `awkward.rs` chooses those that put it to the test. For each finding,
//! `inquiry.rs` changes one guess at a time to see what it depends on. `wording.rs` says what came of that.
//! `variations.rs` makes such cases for a drafted exercise.

mod awkward;
mod bench;
mod cause;
mod inquiry;
mod other_guesses;
mod suspects;
mod tightening;
mod variations;
mod weighing;
mod wording;

pub use variations::Variation;
