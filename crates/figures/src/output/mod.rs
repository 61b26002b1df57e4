//! What a kernel left behind, as the page shows it: its buffers, their pictures, and what its work-items did.

mod diagram;
mod phases;
mod picture;
mod pixels;
mod plot;

pub use diagram::{Arrow, Diagram, DiagramCell, DiagramRow};
pub use phases::{variables_in_phase, visits_in_phase};
pub use picture::{Picture, Scale, WRITE_COLOURS};
pub use pixels::Pixels;
pub use plot::Plot;
