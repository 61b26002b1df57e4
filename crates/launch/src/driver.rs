//! Models of how drivers choose a NULL local size. `docs/launches.md` gives each one's source.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::axes::{Sizes, largest_divisor, per_axis, product};
use crate::device::GroupLimits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Driver {
    #[default]
    Nvidia,
    Amd,
    Pocl,
    Clvk,
}

impl Driver {
    pub const ALL: [Self; 4] = [Self::Nvidia, Self::Amd, Self::Pocl, Self::Clvk];

    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Nvidia => "NVIDIA",
            Self::Amd => "AMD",
            Self::Pocl => "PoCL",
            Self::Clvk => "clvk",
        }
    }

    /// The rule in a sentence, and how far to trust it.
    pub fn rule(self) -> &'static str {
        match self {
            Self::Nvidia => {
                "x gets its largest divisor up to 256 (up to 1024, if that is below 32); y and z get 1. It \
                 picks 256 even on a 1024 device: the size it reports for the kernel. A fit to one \
                 driver and one kernel."
            }
            Self::Amd => {
                "x, then y, then z take their largest divisor within a shared budget of 256. With \
                 non-uniform groups it prefers whole wavefronts to dividing. From AMD's 2024 source."
            }
            Self::Pocl => {
                "The largest dividing group that fits, in multiples of 8 where it can, halved if a \
                 core would have no group. Modelled for a two-core CPU."
            }
            Self::Clvk => "x and y double in turn while they still divide, up to 64 items.",
        }
    }

    /// Always within `limits`, and a divisor of `global` unless `short_groups` allows otherwise.
    pub fn choose(self, global: Sizes, limits: &GroupLimits, short_groups: bool) -> Sizes {
        let global = global.map(|size| size.max(1));
        match self {
            Self::Nvidia => nvidia(global, limits),
            Self::Amd => amd(global, limits, short_groups),
            Self::Pocl => pocl(global, limits),
            Self::Clvk => clvk(global, limits),
        }
    }
}

fn nvidia(global: Sizes, limits: &GroupLimits) -> Sizes {
    const USUAL_CEILING: u64 = 256;
    const DEVICE_CEILING: u64 = 1024;
    const WARP: u64 = 32;
    let divisor_up_to = |ceiling: u64| largest_divisor(global[0], ceiling.min(limits.along(0)));
    let usual = divisor_up_to(USUAL_CEILING);
    [if usual < WARP { divisor_up_to(DEVICE_CEILING) } else { usual }, 1, 1]
}

fn amd(global: Sizes, limits: &GroupLimits, short_groups: bool) -> Sizes {
    const WAVEFRONT: u128 = 64;
    const CACHE_LINE_ITEMS: u64 = 16;
    const CEILING: u64 = 256;
    let budget = limits.items.min(CEILING);
    let mut left = budget;
    let dividing = per_axis(|axis| {
        let size = largest_divisor(global[axis], left.min(limits.sizes[axis]));
        left /= size;
        size
    });
    let well_shaped = product(dividing).is_multiple_of(WAVEFRONT) && dividing[0] >= CACHE_LINE_ITEMS;
    if !short_groups || well_shaped {
        return dividing;
    }
    let longest = (0..3).rev().max_by_key(|&axis| global[axis]).unwrap_or(0);
    let mut local = [1; 3];
    if longest != 0 && global[0] >= CACHE_LINE_ITEMS / 2 {
        local[0] = CACHE_LINE_ITEMS.min(limits.along(0));
        local[longest] = (budget / local[0]).min(limits.sizes[longest]);
    } else {
        local[longest] = budget.min(global[longest]).min(limits.sizes[longest]);
    }
    local
}

fn pocl(global: Sizes, limits: &GroupLimits) -> Sizes {
    const MULTIPLE: u64 = 8;
    const CEILING: u64 = 4096;
    let ceiling = limits.items.min(CEILING);
    let widest = limits.sizes.map(|size| size.min(CEILING));
    // Each axis moves in steps of the largest power of two, up to 8, that divides it.
    let step = per_axis(|axis| 1 << global[axis].trailing_zeros().min(MULTIPLE.min(widest[axis]).ilog2()));
    let mut local = per_axis(|axis| step[axis] * largest_divisor(global[axis] / step[axis], widest[axis] / step[axis]));
    let halvable = |local: Sizes| last_axis_where(|axis| local[axis].is_multiple_of(2 * step[axis]));

    while product(local) > ceiling.into() {
        if let Some(axis) = halvable(local) {
            local[axis] /= 2;
        } else {
            // No axis can be halved, so the one with the smallest step gives way.
            let finest = last_axis_where(|axis| local[axis] > 1 && step.iter().all(|&other| step[axis] <= other));
            local[finest.or(last_axis_where(|axis| local[axis] > 1)).unwrap_or(0)] = 1;
        }
    }

    // A single group would leave the second core idle.
    let smallest_group = u128::from(ceiling.min(4 * MULTIPLE));
    if local == global && product(local) >= 2 * smallest_group {
        let can_give_way = |axis: usize| {
            let is_shortest = local.iter().all(|&other| local[axis] <= other);
            local[axis] > 1 && is_shortest && product(local) / u128::from(local[axis]) >= smallest_group
        };
        if let Some(axis) = halvable(local) {
            local[axis] /= 2;
        } else if let Some(axis) = last_axis_where(can_give_way) {
            local[axis] = 1;
        }
    }
    local
}

fn last_axis_where(holds: impl Fn(usize) -> bool) -> Option<usize> {
    (0..3).rev().find(|&axis| holds(axis))
}

fn clvk(global: Sizes, limits: &GroupLimits) -> Sizes {
    const CEILING: u128 = 64;
    let mut local = [1; 3];
    // Either axis alone may reach the ceiling.
    for axis in [0, 1].repeat(CEILING.ilog2() as usize) {
        let mut doubled = local;
        doubled[axis] *= 2;
        if global[axis].is_multiple_of(doubled[axis]) && product(doubled) <= CEILING && limits.allow(doubled) {
            local = doubled;
        }
    }
    local
}
