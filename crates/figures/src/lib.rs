//! The grid, the pictures of buffers, and the explanations of a launch, as plain data for the page to draw.

pub mod explain;
pub mod grid;
pub mod output;
pub mod sketch;
