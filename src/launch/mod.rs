//! OpenCL launches: their sizes, rules and IDs. Knows nothing of the GPU or the page.

mod device;
mod driver;
mod expression;
mod fixes;
mod plan;
mod range;
mod rules;
mod sizes;

pub use device::{Device, GroupLimits};
pub use driver::Driver;
pub use fixes::{Fix, fixes};
pub use plan::{Enqueue, Plan};
pub use range::{Ids, MAX_ITEMS, OutOfReach, Part, Range, WorkItem, linear, unlinear, volume};
pub use rules::{BrokenRule, ClError};
pub use sizes::{SizeError, SizeReading, axis_at, read_sizes, write_sizes};

/// A size or an offset along x, y and z, as wide as a 64-bit `size_t`.
pub type Sizes = [u64; 3];

/// What the host does when the local size does not divide the global size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    #[default]
    Exact,
    Pad,
    Split,
}

impl Fit {
    pub const ALL: [Self; 3] = [Self::Exact, Self::Pad, Self::Split];

    pub fn key(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Pad => "pad",
            Self::Split => "split",
        }
    }
}

/// A launch as asked for, which OpenCL may yet refuse. Axes beyond `dim` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub dim: u64,
    pub global: Sizes,
    /// `None` is NULL: `driver` chooses.
    pub local: Option<Sizes>,
    pub offset: Sizes,
    pub fit: Fit,
    pub non_uniform: bool,
    pub driver: Driver,
}

impl Launch {
    /// How many axes are read.
    pub fn axes(&self) -> usize {
        self.dim.min(3) as usize
    }

    pub fn allows_short_groups(&self) -> bool {
        self.non_uniform && self.fit == Fit::Exact
    }

    fn without_unused_axes(mut self) -> Self {
        for axis in self.axes()..3 {
            self.global[axis] = 1;
            self.offset[axis] = 0;
            if let Some(local) = &mut self.local {
                local[axis] = 1;
            }
        }
        self
    }
}

/// Saturates, since three 64-bit sizes can pass 128 bits.
pub fn product(sizes: Sizes) -> u128 {
    sizes.iter().fold(1, |total: u128, &size| total.saturating_mul(size.into()))
}

/// The largest divisor of `size` that is at most `limit`; 1 if either is 0.
fn largest_divisor(size: u64, limit: u64) -> u64 {
    (1..=limit.min(size)).rev().find(|&divisor| size.is_multiple_of(divisor)).unwrap_or(1)
}

/// One value per axis.
pub fn per_axis<T>(value: impl FnMut(usize) -> T) -> [T; 3] {
    std::array::from_fn(value)
}
