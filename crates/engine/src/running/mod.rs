//! Runs a request on the GPU or the simulator, checks it, and reports on it.
//!
//! `decisions.rs` is the one path that every run takes. `single_launch.rs` and `sequence_run.rs` only carry it out.

mod decisions;
mod needless_doubles;
mod notes;
mod playback;
mod requests;
mod sequence_report;
mod sequence_run;
mod single_launch;

pub use notes::wrong_id;
