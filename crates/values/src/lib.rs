//! What kernels take and leave: scalars, buffers and images.

mod argument;
#[cfg(target_arch = "wasm32")]
mod attachments;
mod bytes;
mod checksum;
mod image;
mod number;
mod resource;
mod sampler;
mod scalar;
mod values;

pub use self::bytes::Bytes;
pub use argument::Argument;
#[cfg(target_arch = "wasm32")]
pub use attachments::with_attachments;
pub use checksum::crc32;
pub use image::{ImageFormat, ImageShape, ImageType};
pub use number::Number;
pub use resource::{ResourceShape, StructMember};
pub use sampler::Sampler;
pub use scalar::{Scalar, wrapped};
pub use values::{Summary, Values};
