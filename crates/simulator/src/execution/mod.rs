//! Runs the bytecode. `groups` takes a group from barrier to barrier, `batch` decides which of its work-items run
//! next, and `interpreter` runs them.

mod accesses;
mod atomics;
mod barriers;
mod batch;
mod copies;
mod faults;
pub mod groups;
mod ids;
mod images;
mod interpreter;
pub mod machine;
mod printf;
mod warps;
