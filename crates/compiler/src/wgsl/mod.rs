//! The IR to readable WGSL, for one launch and one set of arguments, with the source line of each line.

mod access;
mod accessors;
mod budget;
mod builtins;
mod code;
mod expressions;
mod images;
mod known;
mod library;
mod names;
mod narrowing;
mod pointers;
mod report;
mod setting;
mod statements;
mod steps;
mod storage;
mod structure;
mod syntax;
mod tidy;
mod translation;
mod uniformity;
mod wide;
mod writer;

pub use report::{GaveUp, Reader};
pub use setting::{MemoryLimits, Obstacle, STEP_BUDGET, Setting};
pub use translation::{Translation, non_uniform_barrier, translate};
