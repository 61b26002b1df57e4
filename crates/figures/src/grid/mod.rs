//! The picture of a trace: layout, camera, colours and marks. Knows nothing of the GPU or the page.
//!
//! Work-items lie on a *sheet* of square cells. The camera maps cells to CSS pixels. A `direction` is 0 for
//! across and 1 for down. An item's *position* is its global ID without the offset.

mod arrangements;
mod camera;
mod colouring;
mod layout;
mod marks;
mod raster;

pub use camera::{Camera, Viewport};
pub use colouring::{Rgb, Shading, ramp};
pub use layout::{Axis, Cell, Layout, Step};
pub use marks::{Highlights, Label, Marks, Rect, hides_borders, lattice};
pub use raster::{Raster, is_far_out};
