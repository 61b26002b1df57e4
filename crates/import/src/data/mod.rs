//! The pictures and tables that a visitor brings, from their files to a kernel's arguments.

mod array;
mod cells;
mod errors;
mod files;
mod filling;
mod netpbm;
mod npy;
mod pixels;
mod png;
mod raster;
mod remarks;
mod rows;
mod samples;
mod table;

pub use files::{Files, read_data};
pub use filling::{filled_from, shape_in};
pub use pixels::image_from_pixels;
pub use samples::sample;
