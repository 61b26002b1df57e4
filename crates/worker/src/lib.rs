//! What other Rust programs can use of the engine.

pub use ndrange_engine::{exercises, paste, workbench};
pub use {ndrange_compiler as compiler, ndrange_simulator as simulator};
