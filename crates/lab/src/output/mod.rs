//! What a kernel left behind, as the page shows it: its buffers, their pictures, and what its work-items did.

mod buffer;
mod diagram;
mod picture;

pub use buffer::{Buffer, buffers_of, leading};
pub use diagram::{Arrow, Diagram, DiagramCell, DiagramRow};
pub use picture::{Picture, Scale, WRITE_COLOURS};
