//! A close look at one work-item of a run.
//!
//! `emitter` turns what the machine does into events. `inspector` reads them at once, or `history` keeps them for it.

mod describe;
pub mod emitter;
pub mod event;
mod flows;
pub mod history;
pub mod inspector;
pub mod journal;
mod lane_rows;
mod leaves;
mod phases;
mod row_lengths;
pub mod survey;
mod variables;
mod write_counts;
