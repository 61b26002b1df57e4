//! Two-dimensional images and their formats. An image is stored row by row, with no gaps.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ImageFormat {
    /// 1, 2 or 4.
    pub channels: u8,
    /// How each channel is stored.
    pub scalar: Scalar,
    /// Whether its integers stand for floats between 0, or −1, and 1.
    pub is_normalized: bool,
}

/// How each channel is stored, under the second half of WebGPU's name for a format.
struct Storage {
    name: &'static str,
    scalar: Scalar,
    is_normalized: bool,
}

/// The first half of WebGPU's name for a format, with its number of channels.
const CHANNELS: [(&str, u8); 3] = [("rgba", 4), ("rg", 2), ("r", 1)];
const STORAGES: [Storage; 12] = [
    Storage { name: "8unorm", scalar: Scalar::UChar, is_normalized: true },
    Storage { name: "8snorm", scalar: Scalar::Char, is_normalized: true },
    Storage { name: "8uint", scalar: Scalar::UChar, is_normalized: false },
    Storage { name: "8sint", scalar: Scalar::Char, is_normalized: false },
    Storage { name: "16unorm", scalar: Scalar::UShort, is_normalized: true },
    Storage { name: "16snorm", scalar: Scalar::Short, is_normalized: true },
    Storage { name: "16uint", scalar: Scalar::UShort, is_normalized: false },
    Storage { name: "16sint", scalar: Scalar::Short, is_normalized: false },
    Storage { name: "16float", scalar: Scalar::Half, is_normalized: false },
    Storage { name: "32uint", scalar: Scalar::UInt, is_normalized: false },
    Storage { name: "32sint", scalar: Scalar::Int, is_normalized: false },
    Storage { name: "32float", scalar: Scalar::Float, is_normalized: false },
];

impl ImageFormat {
    pub fn all() -> impl Iterator<Item = Self> {
        CHANNELS.into_iter().flat_map(|(_, channels)| {
            STORAGES.map(|Storage { scalar, is_normalized, .. }| Self { channels, scalar, is_normalized })
        })
    }

    /// By WebGPU's name, such as `rgba8unorm`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|format| format.to_string().eq_ignore_ascii_case(name.trim()))
    }

    /// The usual format of a picture, for a kernel that takes its channels as `texel`.
    pub fn of_picture(texel: Scalar) -> Self {
        let scalar = if texel == Scalar::Int { Scalar::Int } else { Scalar::UChar };
        Self { channels: 4, scalar, is_normalized: texel == Scalar::Float }
    }

    pub fn texel_bytes(self) -> u32 {
        u32::from(self.channels) * self.scalar.size()
    }

    /// What a kernel gets each channel as: `float`, `int` or `uint`.
    pub fn texel(self) -> Scalar {
        if self.is_normalized || self.scalar.is_float() {
            Scalar::Float
        } else {
            Scalar::integer(4, self.scalar.is_signed())
        }
    }

    /// The largest integer that a channel holds.
    pub fn most(self) -> u32 {
        let value_bits = 8 * self.scalar.size() - u32::from(self.scalar.is_signed());
        u32::MAX >> (u32::BITS - value_bits)
    }
}

impl Display for ImageFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (name, channels) in CHANNELS {
            if channels == self.channels {
                formatter.write_str(name)?;
            }
        }
        for storage in &STORAGES {
            if storage.scalar == self.scalar && storage.is_normalized == self.is_normalized {
                formatter.write_str(storage.name)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ImageShape {
    /// The width and the height, in texels.
    pub size: [u32; 2],
    pub format: ImageFormat,
}

impl ImageShape {
    pub fn scalar_count(self) -> u64 {
        let [width, height] = self.size;
        (u64::from(width) * u64::from(height)).saturating_mul(self.format.channels.into())
    }
}

/// What a source declares of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ImageType {
    pub reads: bool,
    pub writes: bool,
    /// WGSL names the type of a texture's channels, and the format of a storage texture.
    pub texel: Option<Scalar>,
    pub format: Option<ImageFormat>,
}
