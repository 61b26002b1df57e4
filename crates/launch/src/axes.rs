//! Sizes along the three axes.

/// A size or an offset along x, y and z, as wide as a 64-bit `size_t`.
pub type Sizes = [u64; 3];

/// Saturates, since three 64-bit sizes can pass 128 bits.
pub fn product(sizes: Sizes) -> u128 {
    sizes.iter().fold(1, |total: u128, &size| total.saturating_mul(size.into()))
}

/// The largest divisor of `size` that is at most `limit`; 1 if either is 0.
pub(crate) fn largest_divisor(size: u64, limit: u64) -> u64 {
    (1..=limit.min(size)).rev().find(|&divisor| size.is_multiple_of(divisor)).unwrap_or(1)
}

/// One value per axis.
pub fn per_axis<T>(value: impl FnMut(usize) -> T) -> [T; 3] {
    std::array::from_fn(value)
}
