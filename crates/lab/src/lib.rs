//! The experiment, what is asked of the engine, and what is shown of the answer, as plain data. Knows nothing of the
//! compiler, wgpu or the page.

pub mod arguments;
pub mod content;
pub mod cost;
pub mod csv;
pub mod experiment;
pub mod explain;
pub mod grid;
pub mod hardware;
pub mod numbers;
pub mod output;
pub mod packing;
pub mod protocol;
pub mod results;
pub mod runs;
pub mod saved;
pub mod schedule;
pub mod teaching;
