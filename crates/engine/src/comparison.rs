//! Finds where two buffers hold different numbers.

use ndrange_values::{Number, Scalar};

pub struct Difference {
    /// In scalars.
    pub index: u32,
    pub actual: Number,
    pub expected: Number,
}

/// Floats may differ by `tolerance` of the larger of the expected one and 1.
pub fn first_difference(scalar: Scalar, actual: &[u8], expected: &[u8], tolerance: f64) -> Option<Difference> {
    for (index, (actual, expected)) in (0..).zip(scalar.values_in(actual).zip(scalar.values_in(expected))) {
        if actual == expected {
            continue;
        }
        let actual = Number::of(scalar, actual);
        let expected = Number::of(scalar, expected);
        if !actual.is_close_to(expected, tolerance) {
            return Some(Difference { index, actual, expected });
        }
    }
    None
}
