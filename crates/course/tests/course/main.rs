//! Reading courses. `tests/native/` checks the lessons against real runs.

mod content;
mod course;
mod markdown;
mod translation;
