//! The local sizes that are worth trying, and how they came out.

use std::collections::BTreeSet;

use ndrange_launch::{GroupLimits, Sizes, product};
use ndrange_measure::{LeftOut, Spread};

use crate::timing::{Role, Timing};

/// Of the sizes that divide an axis and are no power of two, so many are tried in one dimension, and so many in more.
const ODD_SIZES: [usize; 2] = [16, 4];
/// Along each axis of a heat map.
const LONGEST_SIDE: u64 = 256;

/// Those of `known` come first. Sizes vary along x and y, and the rest are in rising order.
pub fn local_sizes(global: &[u64], limits: &GroupLimits, known: &[Sizes]) -> Vec<Sizes> {
    let along = |axis: usize| {
        let Some(&side) = global.get(axis) else { return BTreeSet::from([1]) };
        // One size beyond the device's limit shows where that lies.
        let most =
            if global.len() == 1 { 2 * limits.along(0).min(2048) } else { LONGEST_SIDE }.min(side.next_power_of_two());
        let divisors = Vec::from_iter(
            (3..=most.min(limits.along(axis))).filter(|size| side % size == 0 && !size.is_power_of_two()),
        );
        let thinned =
            divisors.iter().copied().step_by(divisors.len().div_ceil(ODD_SIZES[usize::from(global.len() > 1)]).max(1));
        let usual = [24, 33, 48, 96, 192, 384, 768].into_iter().filter(|&size| global.len() == 1 && size <= most);
        (0..=most.ilog2())
            .map(|power| 1 << power)
            .chain(thinned)
            .chain(usual)
            .chain(known.iter().map(|size| size[axis]))
            .collect()
    };
    let depth = known.first().map_or(1, |size| size[2]);
    let mut sizes = Vec::new();
    let grid = along(1).into_iter().flat_map(|y| along(0).into_iter().map(move |x| [x, y, depth]));
    for size in known.iter().copied().filter(|size| size[2] == depth).chain(grid) {
        sizes.extend(Some(size).filter(|size| !sizes.contains(size)));
    }
    sizes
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
        sizes.sort_by_key(|size| [size.local[1], size.local[0]]);
        Some(Self { sizes })
    }

    pub fn median_of(&self, local: Sizes) -> Option<f64> {
        Some(self.sizes.iter().find(|size| size.local == local)?.time.as_ref().ok()?.median)
    }

    fn timed(&self) -> impl Iterator<Item = (Sizes, f64)> {
        self.sizes.iter().filter_map(|size| Some((size.local, size.time.as_ref().ok()?.median)))
    }

    pub fn best(&self) -> Option<(Sizes, f64)> {
        self.timed().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn worst(&self) -> Option<(Sizes, f64)> {
        self.timed().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn fills_subgroups(local: Sizes, width: u32) -> bool {
        product(local).is_multiple_of(width.into())
    }
}
