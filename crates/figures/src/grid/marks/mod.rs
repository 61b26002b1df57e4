//! Everything drawn over the colours: borders, numbers, captions and axes, as plain geometry.

mod axes;
mod borders;
mod cells;
mod frame;
mod panels;
mod scene;
mod shapes;

pub use borders::{hides_borders, lattice};
pub use frame::Highlights;
pub use shapes::{Label, Marks, Rect};
