//! Two-dimensional images and samplers. An image is stored row by row, with no gaps.

use std::fmt::{self, Display};

use ndrange_text::{joined, quoted};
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

const CHANNEL_NAMES: [(&str, u8); 3] = [("r", 1), ("rg", 2), ("rgba", 4)];
const STORAGE_NAMES: [(&str, Scalar, bool); 12] = [
    ("8unorm", Scalar::UChar, true),
    ("8snorm", Scalar::Char, true),
    ("8uint", Scalar::UChar, false),
    ("8sint", Scalar::Char, false),
    ("16unorm", Scalar::UShort, true),
    ("16snorm", Scalar::Short, true),
    ("16uint", Scalar::UShort, false),
    ("16sint", Scalar::Short, false),
    ("16float", Scalar::Half, false),
    ("32uint", Scalar::UInt, false),
    ("32sint", Scalar::Int, false),
    ("32float", Scalar::Float, false),
];

impl ImageFormat {
    pub fn all() -> impl Iterator<Item = Self> {
        let with =
            |(_, channels)| STORAGE_NAMES.map(|(_, scalar, is_normalized)| Self { channels, scalar, is_normalized });
        CHANNEL_NAMES.into_iter().rev().flat_map(with)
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
        u32::MAX >> (32 - 8 * self.scalar.size() + u32::from(self.scalar.is_signed()))
    }
}

impl Display for ImageFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let channels = CHANNEL_NAMES.iter().find(|own| own.1 == self.channels).map_or("", |own| own.0);
        let storage = STORAGE_NAMES.iter().find(|own| (own.1, own.2) == (self.scalar, self.is_normalized));
        write!(formatter, "{channels}{}", storage.map_or("", |own| own.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ImageShape {
    pub size: [u32; 2],
    pub format: ImageFormat,
}

impl ImageShape {
    pub fn scalar_count(self) -> u64 {
        (u64::from(self.size[0]) * u64::from(self.size[1])).saturating_mul(self.format.channels.into())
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

/// OpenCL's `CLK_` flags, with the values that clang gives them. `images.wgsl` has them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler(pub u32);

impl Sampler {
    pub const NORMALIZED: u32 = 1;
    pub const ADDRESSING: u32 = 14;
    pub const CLAMP_TO_EDGE: u32 = 2;
    pub const CLAMP: u32 = 4;
    pub const REPEAT: u32 = 6;
    pub const MIRRORED_REPEAT: u32 = 8;
    pub const LINEAR: u32 = 0x20;

    /// A sampler has at most one flag of each list, and the first if it names none.
    pub const CHOICES: [&[(&str, u32)]; 3] = [
        &[("CLK_NORMALIZED_COORDS_FALSE", 0), ("CLK_NORMALIZED_COORDS_TRUE", Self::NORMALIZED)],
        &[
            ("CLK_ADDRESS_NONE", 0),
            ("CLK_ADDRESS_CLAMP_TO_EDGE", Self::CLAMP_TO_EDGE),
            ("CLK_ADDRESS_CLAMP", Self::CLAMP),
            ("CLK_ADDRESS_REPEAT", Self::REPEAT),
            ("CLK_ADDRESS_MIRRORED_REPEAT", Self::MIRRORED_REPEAT),
        ],
        &[("CLK_FILTER_NEAREST", 0x10), ("CLK_FILTER_LINEAR", Self::LINEAR)],
    ];

    /// From flags with `|` between them. The error continues a sentence about the argument.
    pub fn read(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split('|').map(str::trim).filter(|word| !word.is_empty()));
        if let Some(word) = words.iter().find(|word| !Self::CHOICES.concat().iter().any(|(name, _)| name == *word)) {
            return Err(format!("has no flag {}", quoted(word)));
        }
        let chosen =
            |choices: &[(&str, u32)]| match Vec::from_iter(choices.iter().filter(|own| words.contains(&own.0)))[..] {
                [] => Ok(choices[0].1),
                [only] => Ok(only.1),
                ref several => Err(format!("cannot be both {}", joined(several.iter().map(|own| own.0), " and "))),
            };
        Self::CHOICES.into_iter().map(chosen).sum::<Result<_, _>>().map(Self)
    }

    pub fn addressing(self) -> u32 {
        self.0 & Self::ADDRESSING
    }

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// The place of its flag in each list of `CHOICES`.
    pub fn places(self) -> [usize; 3] {
        [self.has(Self::NORMALIZED).into(), (self.addressing() as usize / 2).min(4), self.has(Self::LINEAR).into()]
    }

    /// The flags that OpenCL leaves undefined for a read with whole coordinates, or of whole numbers.
    pub fn refused_flags(has_whole_coordinates: bool, texel: Scalar) -> u32 {
        match (has_whole_coordinates, texel) {
            (true, _) => Self::NORMALIZED | Self::LINEAR,
            (false, Scalar::Float) => 0,
            (false, _) => Self::LINEAR,
        }
    }

    /// The nearest sampler that is defined. Only normalized coordinates can repeat.
    pub fn without(self, refused_flags: u32) -> Self {
        let kept = Self(self.0 & !refused_flags);
        match kept.addressing() >= Self::REPEAT && !kept.has(Self::NORMALIZED) {
            true => Self(kept.0 & !Self::ADDRESSING | Self::CLAMP_TO_EDGE),
            false => kept,
        }
    }
}
