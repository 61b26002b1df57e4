//! Your GPU: the adapter, every limit under its three names, and the timed experiments.

mod advice;
mod chart;
mod limits;
mod place;
mod study;

pub use advice::Advice;
pub use chart::Chart;
pub use place::{EngineSelect, YourGpu};
pub use study::StudyCard;
