//! The numbers of a file.

use ndrange_experiment::{MAX_DATA_ELEMENTS, TOO_MUCH_DATA};
use ndrange_values::Scalar;

/// As `DataFile`, with its bytes at hand.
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

    /// Refuses one whose parts do not agree.
    pub fn checked(self) -> Result<Self, String> {
        let is_rgba = self.scalar == Scalar::UChar && matches!(self.shape[..], [_, _, 4]);
        let count = count_within_limit(&self.shape[..if self.is_picture && is_rgba { 2 } else { self.shape.len() }])?;
        match (is_rgba || !self.is_picture)
            && self.bytes.len() == count * if self.is_picture { 4 } else { self.scalar.size() as usize }
        {
            true => Ok(self),
            false => Err(DAMAGED.into()),
        }
    }
}

pub const DAMAGED: &str = "This file is damaged or cut short: it does not hold as many numbers as it says.";

pub fn count_within_limit(sides: &[u32]) -> Result<usize, String> {
    match sides.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into())) {
        0 => Err("This file holds no numbers.".into()),
        count @ ..=MAX_DATA_ELEMENTS => Ok(count as usize),
        _ => Err(TOO_MUCH_DATA.into()),
    }
}
