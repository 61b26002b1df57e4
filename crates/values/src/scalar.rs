//! OpenCL's scalar types. A value is 64 bits: an integer extended by its sign or with zeros, or a float's own bits.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// In the order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    /// Only for `vload_half` and `vstore_half`.
    Half,
    Float,
    Double,
}

impl Scalar {
    pub fn name(self) -> &'static str {
        self.into()
    }

    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::UChar => 1,
            Self::Short | Self::UShort | Self::Half => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Long | Self::ULong | Self::Double => 8,
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The integer type of `size` bytes.
    pub fn integer(size: u32, signed: bool) -> Self {
        match (size, signed) {
            (..2, true) => Self::Char,
            (..2, false) => Self::UChar,
            (..4, true) => Self::Short,
            (..4, false) => Self::UShort,
            (..8, true) => Self::Int,
            (..8, false) => Self::UInt,
            (_, true) => Self::Long,
            (_, false) => Self::ULong,
        }
    }

    /// Lays values out in memory.
    pub fn bytes_of(self, values: &[u64]) -> Vec<u8> {
        values.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(self.size() as usize)).collect()
    }

    /// Reads values back from memory.
    pub fn values_in(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks(self.size() as usize).map(move |bytes| wrapped(self, from_little_endian(bytes)))
    }

    /// The type after C's integer promotion.
    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }
}

#[inline]
fn from_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Cuts `bits` down to a value of this type.
#[inline(always)]
pub fn wrapped(scalar: Scalar, bits: u64) -> u64 {
    match scalar {
        Scalar::Int => bits as i32 as u64,
        Scalar::UInt | Scalar::Float => bits as u32 as u64,
        Scalar::Char => bits as i8 as u64,
        Scalar::Bool | Scalar::UChar => bits as u8 as u64,
        Scalar::Short => bits as i16 as u64,
        Scalar::UShort | Scalar::Half => bits as u16 as u64,
        Scalar::Long | Scalar::ULong | Scalar::Double => bits,
    }
}
