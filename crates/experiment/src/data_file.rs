//! Pictures and tables that a visitor brings, as an experiment keeps them.

use ndrange_values::{Bytes, Scalar};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// The most pixels in a picture, or numbers in a table.
pub const MAX_DATA_ELEMENTS: u64 = 1 << 22;
pub const TOO_MUCH_DATA: &str = "This file has more than NDRange Lab's limit of 4,194,304 pixels or numbers, \
                                 which is 2,048 × 2,048. Make it smaller first.";

/// The pictures that the page draws itself, and the size that they have unless one follows the name.
pub const SAMPLE_PICTURES: [&str; 3] = ["landscape", "shapes", "fog"];
pub const SAMPLE_SIZE: [u32; 2] = [256, 192];

/// One entry of `data`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DataFile {
    #[serde(rename = "type")]
    pub scalar: Scalar,
    /// As NumPy has it: the last axis changes fastest. A picture's is its height, its width and 4.
    pub shape: Vec<u32>,
    pub is_picture: bool,
    /// Its numbers, little-endian.
    pub base64: String,
}

/// A file, decoded as far as the browser can decode it.
#[derive(Debug, Deserialize, Serialize)]
pub enum FileContents {
    /// A width and a height, and RGBA row by row.
    Pixels([u32; 2], Bytes),
    Binary(Bytes),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum PixelLayout {
    Grey,
    Rgb,
    Rgba,
    /// All of the red, then all of the green, and so on.
    RgbPlanes,
    RgbaPlanes,
    /// RGBA as the four bytes of one integer, with red lowest.
    Packed,
}

impl PixelLayout {
    pub const ALL: [Self; 6] = [Self::Grey, Self::Rgb, Self::Rgba, Self::RgbPlanes, Self::RgbaPlanes, Self::Packed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Grey => "Grey",
            Self::Rgb => "RGB",
            Self::Rgba => "RGBA",
            Self::RgbPlanes => "RGB in planes",
            Self::RgbaPlanes => "RGBA in planes",
            Self::Packed => "RGBA in one integer",
        }
    }

    /// The numbers that each pixel takes.
    pub fn numbers(self) -> u32 {
        match self {
            Self::Grey | Self::Packed => 1,
            Self::Rgb | Self::RgbPlanes => 3,
            Self::Rgba | Self::RgbaPlanes => 4,
        }
    }

    pub fn has_planes(self) -> bool {
        matches!(self, Self::RgbPlanes | Self::RgbaPlanes)
    }

    /// For a kernel that takes so many numbers for each pixel.
    pub fn for_channels(numbers: u64) -> Self {
        match numbers {
            3 => Self::Rgb,
            4 => Self::Rgba,
            _ => Self::Grey,
        }
    }
}

/// The size of the first picture, image or table among a launch's arguments. Guesses and views follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct DataShape {
    pub size: [u32; 2],
    /// `None` for a table.
    pub layout: Option<PixelLayout>,
}

impl DataShape {
    pub fn elements(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }
}
