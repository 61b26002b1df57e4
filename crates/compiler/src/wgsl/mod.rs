//! The IR to readable WGSL, for one launch and one set of arguments, with the source line of each line.
//!
//! `translation.rs` runs the passes. `legalise/` rewrites what WGSL lacks, and `structure.rs` and `tidy.rs` reshape the IR
//! into the steps of `steps.rs`. Then `budget.rs`, `pointers.rs`, `uniformity.rs` and `storage.rs` analyse those, and
//! the `Writer` writes the text.

mod access;
mod accessors;
mod addressing;
mod bounds;
mod budget;
mod builtins;
mod code;
mod conversions;
mod entry_point;
mod expressions;
mod images;
mod intervals;
mod legalise;
mod library;
mod loops;
mod names;
mod pointers;
mod report;
mod routines;
mod setting;
mod statements;
mod steps;
mod storage;
mod structure;
mod syntax;
mod texels;
mod tidy;
mod translation;
mod uniformity;
mod words;
mod writer;

pub use report::{GaveUp, Reader, Reason};
pub use setting::{DeviceLimits, Obstacle, STEP_BUDGET, Setting};
pub use translation::{Translation, translate};
