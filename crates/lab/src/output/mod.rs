//! What a kernel left behind, as the page shows it: its buffers, their pictures, and what its work-items did.

mod buffer;
mod diagram;
mod expectation;
mod files;
mod picture;
mod pixels;
mod plot;

pub use buffer::{Buffer, buffers_of, element_of, leading, results_of, shared_buffers_of};
pub use diagram::{Arrow, Diagram, DiagramCell, DiagramRow};
pub use expectation::{Expectation, ExpectedBuffer, ExpectedParameter};
pub use files::{npy, table_rows};
pub use picture::{Picture, Scale, WRITE_COLOURS};
pub use pixels::Pixels;
pub use plot::Plot;
