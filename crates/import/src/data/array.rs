//! The numbers of a file.

use ndrange_experiment::MAX_DATA_ELEMENTS;
use ndrange_values::Scalar;

use super::errors::FileError;

/// A `DataFile` whose bytes have been decoded.
pub struct Array {
    pub scalar: Scalar,
    pub shape: Vec<u32>,
    pub is_picture: bool,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn picture([width, height]: [u32; 2], rgba: Vec<u8>) -> Self {
        Self { scalar: Scalar::UChar, shape: vec![height, width, 4], is_picture: true, bytes: rgba }
    }

    /// Refuses an array whose shape, type and bytes do not agree.
    pub(super) fn checked(self) -> Result<Self, FileError> {
        let is_rgba = self.scalar == Scalar::UChar && matches!(self.shape[..], [_, _, 4]);
        // The limit counts a picture's pixels, and not their channels.
        let byte_count = if self.is_picture && is_rgba {
            count_within_limit(&self.shape[..2])? * 4
        } else {
            count_within_limit(&self.shape)? * self.scalar.size() as usize
        };
        if self.bytes.len() != byte_count || (self.is_picture && !is_rgba) {
            return Err(FileError::Damaged);
        }
        Ok(self)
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
