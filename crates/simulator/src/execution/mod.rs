//! Runs the bytecode. `groups` decides which work-item runs next, and `interpreter` runs it.

mod accesses;
mod faults;
pub mod groups;
mod images;
mod interpreter;
pub mod machine;
mod printf;
mod registers;
mod warps;
