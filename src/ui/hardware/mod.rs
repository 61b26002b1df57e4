//! Your GPU: the adapter, every limit under its three names, and the timed experiments.

mod advice;
mod chart;
mod limits;
mod screen;
mod study;

pub use advice::Advice;
pub use chart::Chart;
pub use screen::{EngineSelect, YourGpu};
pub use study::StudyCard;
