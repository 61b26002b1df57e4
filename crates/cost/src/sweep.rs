//! The local sizes that are worth trying, and how they came out.

use std::collections::BTreeSet;

use ndrange_launch::{GroupLimits, Sizes, product};
use ndrange_measure::{LeftOut, Spread};
use ndrange_text::{inserted, sort_by_key};

use crate::timing::{Role, Timing};

/// Of the sizes that divide an axis and are no power of two, only so many are tried.
const DIVISORS_IN_1D: usize = 16;
const DIVISORS_IN_HEAT_MAP: usize = 4;
/// Sizes between the powers of two that people often choose in 1D, and one just past a subgroup.
const USUAL_SIZES: [u64; 7] = [24, 33, 48, 96, 192, 384, 768];
/// A device's limit counts as no more than this.
const HIGHEST_LIMIT: u64 = 2048;
/// Along each axis of a heat map.
const LONGEST_SIDE: u64 = 256;

/// Those that are `required` come first. Sizes vary along x and y, and the rest are in rising order.
pub fn local_sizes(global: &[u64], limits: &GroupLimits, required: &[Sizes]) -> Vec<Sizes> {
    let depth = required.first().map_or(1, |size| size[2]);
    let mut candidates = Vec::from_iter(required.iter().copied().filter(|size| size[2] == depth));
    let widths = sides_along(0, global, limits, required);
    for y in sides_along(1, global, limits, required) {
        candidates.extend(widths.iter().map(|&x| [x, y, depth]));
    }
    let mut sizes = Vec::new();
    for size in candidates {
        if !sizes.contains(&size) {
            sizes.push(size);
        }
    }
    sizes
}

/// The lengths to try for one side of a group.
fn sides_along(axis: usize, global: &[u64], limits: &GroupLimits, required: &[Sizes]) -> BTreeSet<u64> {
    let Some(&extent) = global.get(axis) else { return inserted([1]) };
    let is_1d = global.len() == 1;
    // One size beyond the device's limit shows where that lies.
    let longest = if is_1d { 2 * limits.along(0).min(HIGHEST_LIMIT) } else { LONGEST_SIDE };
    let longest = longest.min(extent.next_power_of_two());
    let mut sides: BTreeSet<u64> = inserted((0..=longest.ilog2()).map(|power| 1 << power));

    let allowed = 3..=longest.min(limits.along(axis));
    let divisors = Vec::from_iter(allowed.filter(|side| extent % side == 0 && !side.is_power_of_two()));
    let wanted = if is_1d { DIVISORS_IN_1D } else { DIVISORS_IN_HEAT_MAP };
    sides.extend(divisors.iter().step_by(divisors.len().div_ceil(wanted).max(1)));
    if is_1d {
        sides.extend(USUAL_SIZES.into_iter().filter(|&side| side <= longest));
    }
    sides.extend(required.iter().map(|size| size[axis]));
    sides
}

#[derive(Clone, Debug, PartialEq)]
pub struct SweptSize {
    pub local: Sizes,
    /// Its time, or why it has none.
    pub time: Result<Spread, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// By y, and then by x.
    pub sizes: Vec<SweptSize>,
}

impl Sweep {
    /// `None` if the timing is of no sweep.
    pub fn of(timing: &Timing) -> Option<Self> {
        let times = timing.times.as_ref()?;
        let mut sizes = Vec::new();
        for (variant, entry) in timing.entries.iter().enumerate() {
            let Role::LocalSize(local) = entry.role else { return None };
            let why = match times.why_left_out(variant) {
                Some(LeftOut::ChangesOutput) => "It changes the output, or the kernel goes out of bounds.",
                _ => "It is too slow to time.",
            };
            sizes.push(SweptSize { local, time: times.spread_of(variant).ok_or_else(|| why.into()) });
        }
        sizes.extend(timing.refused.iter().map(|(local, why)| SweptSize { local: *local, time: Err(why.clone()) }));
        sort_by_key(&mut sizes, |size| [size.local[1], size.local[0]]);
        Some(Self { sizes })
    }

    pub fn median_of(&self, local: Sizes) -> Option<f64> {
        let size = self.sizes.iter().find(|size| size.local == local)?;
        Some(size.time.as_ref().ok()?.median)
    }

    /// Each size that has a time, with its median.
    fn timed(&self) -> impl Iterator<Item = (Sizes, f64)> {
        self.sizes.iter().filter_map(|size| Some((size.local, size.time.as_ref().ok()?.median)))
    }

    pub fn best(&self) -> Option<(Sizes, f64)> {
        self.timed().min_by(|(_, one), (_, other)| one.total_cmp(other))
    }

    pub fn worst(&self) -> Option<(Sizes, f64)> {
        self.timed().max_by(|(_, one), (_, other)| one.total_cmp(other))
    }

    pub fn fills_subgroups(local: Sizes, width: u32) -> bool {
        product(local).is_multiple_of(width.into())
    }
}
