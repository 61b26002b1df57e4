//! A kernel's arguments: from its parameters and what the request gives to bytes in OpenCL's layout.

mod building;
mod error;
mod fill;
mod images;
mod resources;
mod supplied;

pub use building::{MAX_BUFFER_BYTES, build, byte_count};
pub use error::{ArgumentError, MAX_IMAGE_SIDE, check_count, no_such_buffer};
pub use supplied::{Supplied, apply, settle_implicit, supplied};
