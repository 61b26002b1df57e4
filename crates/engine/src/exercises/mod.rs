//! Exercises, read from `exercises/*.txt`; `docs/exercises.md` has the format. Knows nothing of the GPU or the page.

mod exercise;
mod grading;

pub use exercise::{Exercise, exercises};
pub use grading::{Failure, Outcome};
