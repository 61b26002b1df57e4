//! Content files, and the state of runs. `tests/native/` checks the lessons against real runs.

mod content;
mod runs;
