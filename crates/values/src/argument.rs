//! What a kernel is given for one parameter.

use serde::{Deserialize, Serialize};

use crate::bytes::Bytes;
use crate::image::ImageShape;

/// Its bytes are laid out as OpenCL lays them out.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Argument {
    Value(Vec<u8>),
    Buffer(Bytes),
    Image(Bytes, ImageShape),
    /// Local memory, by its size in bytes.
    Local(u32),
}

impl Argument {
    /// The bytes of a buffer or of an image.
    pub fn buffer(&self) -> Option<&Bytes> {
        match self {
            Self::Buffer(bytes) | Self::Image(bytes, _) => Some(bytes),
            Self::Value(_) | Self::Local(_) => None,
        }
    }

    pub fn image(&self) -> Option<ImageShape> {
        if let Self::Image(_, shape) = self { Some(*shape) } else { None }
    }

    /// The same buffer or image, with other contents.
    pub fn holding(&self, bytes: Bytes) -> Self {
        match self.image() {
            Some(shape) => Self::Image(bytes, shape),
            None => Self::Buffer(bytes),
        }
    }
}
