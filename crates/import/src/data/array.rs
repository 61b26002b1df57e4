//! The numbers of a file.

use ndrange_experiment::MAX_DATA_ELEMENTS;
use ndrange_values::Scalar;

use super::errors::FileError;

/// The brightest level of a picture with a byte for each channel.
pub const BYTE_WHITE: u16 = 255;

/// A `DataFile` whose bytes have been decoded.
pub struct Array {
    pub scalar: Scalar,
    pub shape: Vec<u32>,
    /// A picture's brightest level. It is `None` for plain numbers.
    pub white: Option<u16>,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn picture([width, height]: [u32; 2], rgba: Vec<u8>) -> Self {
        Self { scalar: Scalar::UChar, shape: vec![height, width, 4], white: Some(BYTE_WHITE), bytes: rgba }
    }

    pub fn is_picture(&self) -> bool {
        self.white.is_some()
    }

    /// Refuses an array whose shape, type and bytes do not agree.
    pub(super) fn checked(self) -> Result<Self, FileError> {
        let is_sound = match (self.white, &self.shape[..]) {
            (Some(white @ 1..), &[height, width, 4]) => {
                let pixel_bytes = 4 * self.scalar.size() as usize;
                self.scalar == level_type(white)
                    && self.bytes.len() == count_within_limit(&[height, width])? * pixel_bytes
            }
            (Some(_), _) => false,
            (None, shape) => self.bytes.len() == count_of_numbers(self.scalar, shape)? * self.scalar.size() as usize,
        };
        if is_sound { Ok(self) } else { Err(FileError::Damaged) }
    }
}

/// The type in which a picture's levels are kept.
pub fn level_type(white: u16) -> Scalar {
    if white > BYTE_WHITE { Scalar::UShort } else { Scalar::UChar }
}

/// Bytes in rows of threes or fours are how NumPy holds a picture.
pub fn may_be_pixels(scalar: Scalar, shape: &[u32]) -> bool {
    scalar == Scalar::UChar && matches!(shape, [_, _, 3 | 4])
}

/// If they may be pixels, the limit counts those and not their channels.
pub fn count_of_numbers(scalar: Scalar, shape: &[u32]) -> Result<usize, FileError> {
    if may_be_pixels(scalar, shape) {
        Ok(count_within_limit(&shape[..2])? * shape[2] as usize)
    } else {
        count_within_limit(shape)
    }
}

/// The number of elements in an array with these sides.
pub fn count_within_limit(sides: &[u32]) -> Result<usize, FileError> {
    match sides.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into())) {
        0 => Err(FileError::NoNumbers),
        count @ ..=MAX_DATA_ELEMENTS => Ok(count as usize),
        _ => Err(FileError::TooLarge),
    }
}
