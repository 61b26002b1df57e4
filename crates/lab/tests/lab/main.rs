//! The page's logic that needs no engine. `tests/native/` checks the lessons against real runs.

mod arguments;
mod content;
mod course;
mod markdown;
mod numbers;
mod occupancy;
mod portable;
mod runs;
mod saved;
