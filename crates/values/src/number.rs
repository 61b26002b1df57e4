//! One number from a buffer, to compare and to show.

use std::fmt::{self, Display, LowerExp};
use std::ops::Range;

use crate::scalar::Scalar;

/// A float whose size lies outside this range is written with an exponent.
const PLAIN_SIZES: Range<f64> = 1e-6..1e16;

/// It is written with the fewest digits that read back as the same number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Float(f32),
    Double(f64),
}

impl Number {
    pub fn of(scalar: Scalar, bits: u64) -> Self {
        match scalar {
            Scalar::Half => Self::Float(half::f16::from_bits(bits as u16).to_f32()),
            Scalar::Float => Self::Float(f32::from_bits(bits as u32)),
            Scalar::Double => Self::Double(f64::from_bits(bits)),
            _ if scalar.is_signed() => Self::Whole((bits as i64).into()),
            _ => Self::Whole(bits.into()),
        }
    }

    /// Integers must be equal.
    /// For floats, `tolerance` is relative to the expected number, or absolute if the size of that is below 1.
    pub fn is_close_to(self, expected: Self, tolerance: f64) -> bool {
        if self == expected {
            return true;
        }
        if matches!(self, Self::Whole(_)) {
            return false;
        }
        let actual = self.to_f64();
        let expected = expected.to_f64();
        if actual.is_nan() && expected.is_nan() {
            return true;
        }
        expected.is_finite() && (actual - expected).abs() <= tolerance * expected.abs().max(1.0)
    }

    pub fn to_f64(self) -> f64 {
        match self {
            // No processor converts 128 bits at once, so it is quicker to convert 64 where they are enough.
            Self::Whole(whole) => match i64::try_from(whole) {
                Ok(small) => small as f64,
                Err(_) => whole as f64,
            },
            Self::Float(float) => float.into(),
            Self::Double(double) => double,
        }
    }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let size = self.to_f64().abs();
        let is_extreme = size != 0.0 && !PLAIN_SIZES.contains(&size);
        match self {
            Self::Whole(whole) => Display::fmt(whole, formatter),
            Self::Float(float) if is_extreme => LowerExp::fmt(float, formatter),
            Self::Float(float) => Display::fmt(float, formatter),
            Self::Double(double) if is_extreme => LowerExp::fmt(double, formatter),
            Self::Double(double) => Display::fmt(double, formatter),
        }
    }
}
