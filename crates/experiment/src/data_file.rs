//! Pictures and tables that a visitor brings, as an experiment keeps them.

use std::sync::Arc;

use ndrange_values::{Bytes, Scalar};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// The most pixels in a picture, or numbers in a table.
pub const MAX_DATA_ELEMENTS: u64 = 1 << 22;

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
    /// A picture's brightest level, if that is not 255.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub white: Option<u16>,
    /// Its numbers, little-endian.
    pub base64: String,
}

/// A file as the page hands it over. The browser decodes only the pictures that the worker cannot.
#[derive(Debug, Deserialize, Serialize)]
pub enum FileContents {
    /// A width and a height, and RGBA row by row.
    Pixels([u32; 2], Bytes),
    /// The width and the height of a picture that has too many pixels to hand over.
    Oversized([u32; 2]),
    Binary(Bytes),
    Text(String),
    /// One that was read before, by the text of a key `data` and its name there.
    Kept(Arc<str>, String),
}

/// What the visitor has said about a file that can be read in more than one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum ReadChoice {
    /// A picture's sides are divided by this.
    Shrink(u32),
    AsPicture,
    FirstRowIsHeadings,
    FirstRowIsData,
    TwoColumns,
    AllColumns,
    SkipEmptyRows,
}

impl ReadChoice {
    /// What a picture's sides are divided by. It is 1 unless the visitor chose to shrink it.
    pub fn divisor(choices: &[Self]) -> u32 {
        for choice in choices {
            if let Self::Shrink(divisor) = *choice {
                return divisor.max(1);
            }
        }
        1
    }
}

pub fn shrunk_size(size: [u32; 2], divisor: u32) -> [u32; 2] {
    size.map(|side| (side / divisor).max(1))
}

pub fn has_too_many_pixels([width, height]: [u32; 2]) -> bool {
    u64::from(width) * u64::from(height) > MAX_DATA_ELEMENTS
}

/// Why a file was refused, or what is worth knowing about how it was read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct FileMessage {
    /// Whole sentences, or nothing.
    pub text: String,
    /// Other ways to read the file, each with the text of its button.
    pub offers: Vec<(String, ReadChoice)>,
}

impl From<String> for FileMessage {
    fn from(text: String) -> Self {
        Self { text, offers: Vec::new() }
    }
}

/// A `DataFile` in a message to the page, which can leave no field out.
#[derive(Deserialize, Serialize)]
#[serde(remote = "DataFile")]
struct WithEveryField {
    scalar: Scalar,
    shape: Vec<u32>,
    is_picture: bool,
    white: Option<u16>,
    base64: String,
}

/// A file that suits its parameter.
#[derive(Debug, Deserialize, Serialize)]
pub struct DataRead {
    #[serde(with = "WithEveryField")]
    pub file: DataFile,
    pub shape: DataShape,
    pub remarks: FileMessage,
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

/// The size of a picture, an image or a table. Guesses and views follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct DataShape {
    pub size: [u32; 2],
    /// For numbers with a third axis, its size. Otherwise it is 1.
    pub depth: u32,
    /// `None` for a table.
    pub layout: Option<PixelLayout>,
}

impl DataShape {
    pub fn flat(size: [u32; 2]) -> Self {
        Self { size, depth: 1, layout: None }
    }

    /// How many numbers there are for each place in its width and height.
    pub fn channels(self) -> u32 {
        self.layout.map_or(self.depth, PixelLayout::numbers)
    }

    pub fn has_rows(self) -> bool {
        self.size[1] > 1
    }

    pub fn elements(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }
}
