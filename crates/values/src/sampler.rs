//! A sampler says how an image is read: with which coordinates, what lies past its edge, and how texels are mixed.

use ndrange_text::{joined, quoted};

use crate::scalar::Scalar;

/// OpenCL's `CLK_` flags, with the values that clang gives them. `images.wgsl` has them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler(pub u32);

impl Sampler {
    pub const NORMALIZED: u32 = 1;
    /// The bits that hold the addressing mode.
    pub const ADDRESSING: u32 = 0b1110;
    pub const NO_ADDRESSING: u32 = 0;
    pub const CLAMP_TO_EDGE: u32 = 2;
    pub const CLAMP: u32 = 4;
    pub const REPEAT: u32 = 6;
    pub const MIRRORED_REPEAT: u32 = 8;
    const NEAREST: u32 = 0x10;
    pub const LINEAR: u32 = 0x20;

    /// A sampler has at most one flag of each list, and the first if it names none.
    pub const CHOICES: [&[(&str, u32)]; 3] = [
        &[("CLK_NORMALIZED_COORDS_FALSE", 0), ("CLK_NORMALIZED_COORDS_TRUE", Self::NORMALIZED)],
        &[
            ("CLK_ADDRESS_NONE", Self::NO_ADDRESSING),
            ("CLK_ADDRESS_CLAMP_TO_EDGE", Self::CLAMP_TO_EDGE),
            ("CLK_ADDRESS_CLAMP", Self::CLAMP),
            ("CLK_ADDRESS_REPEAT", Self::REPEAT),
            ("CLK_ADDRESS_MIRRORED_REPEAT", Self::MIRRORED_REPEAT),
        ],
        &[("CLK_FILTER_NEAREST", Self::NEAREST), ("CLK_FILTER_LINEAR", Self::LINEAR)],
    ];

    /// From flags with `|` between them. The error continues a sentence about the argument.
    pub fn read(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split('|').map(str::trim).filter(|word| !word.is_empty()));
        for word in &words {
            if !Self::CHOICES.concat().iter().any(|(name, _)| name == word) {
                return Err(format!("has no flag {}", quoted(word)));
            }
        }
        let mut flags = 0;
        for choices in Self::CHOICES {
            let chosen = Vec::from_iter(choices.iter().filter(|(name, _)| words.contains(name)));
            if chosen.len() > 1 {
                return Err(format!("cannot be both {}", joined(chosen.iter().map(|(name, _)| name), " and ")));
            }
            let (_, flag) = chosen.first().copied().unwrap_or(&choices[0]);
            flags |= flag;
        }
        Ok(Self(flags))
    }

    pub fn addressing(self) -> u32 {
        self.0 & Self::ADDRESSING
    }

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// The index of its flag in each list of `CHOICES`.
    pub fn places(self) -> [usize; 3] {
        // The addressing modes are the even numbers, in the order of their list.
        let addressing = self.addressing().min(Self::MIRRORED_REPEAT) as usize / 2;
        [self.has(Self::NORMALIZED).into(), addressing, self.has(Self::LINEAR).into()]
    }

    /// The flags that OpenCL leaves undefined for a read with whole coordinates, or of whole numbers.
    pub fn refused_flags(has_whole_coordinates: bool, texel: Scalar) -> u32 {
        if has_whole_coordinates {
            Self::NORMALIZED | Self::LINEAR
        } else if texel == Scalar::Float {
            0
        } else {
            Self::LINEAR
        }
    }

    /// The nearest sampler that is defined. Only normalized coordinates can repeat.
    pub fn without(self, refused_flags: u32) -> Self {
        let kept = Self(self.0 & !refused_flags);
        let repeats = kept.addressing() >= Self::REPEAT;
        if repeats && !kept.has(Self::NORMALIZED) {
            return Self((kept.0 & !Self::ADDRESSING) | Self::CLAMP_TO_EDGE);
        }
        kept
    }
}
