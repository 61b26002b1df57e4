//! What kernels take and leave: scalars, buffers and images.

mod argument;
mod bytes;
mod image;
mod resource;
mod scalar;
mod values;

pub use self::bytes::Bytes;
pub use argument::Argument;
pub use image::{ImageFormat, ImageShape, ImageType, Sampler};
pub use resource::{ResourceShape, StructMember};
pub use scalar::{Scalar, wrapped};
pub use values::{Number, Summary, Values};
