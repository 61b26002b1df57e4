//! The pictures and tables that a visitor brings, from their files to a kernel's arguments.

mod array;
mod files;
mod filling;
mod netpbm;
mod npy;
mod samples;
mod table;

pub use files::{Files, read_data};
pub use filling::{filled_from, image_from_pixels, shape_in};
pub use samples::sample;
