//! A launch that passed OpenCL's rules, as the calls that the host makes.

use serde::{Deserialize, Serialize};

use crate::axes::{Sizes, per_axis, product};
use crate::device::GroupLimits;
use crate::launch::{Fit, Launch};
use crate::rules::{BrokenRule, broken_rules};

/// The local size along x that `pad` and `split` use in place of NULL.
const HOST_LOCAL_SIZE: u64 = 256;

/// One `clEnqueueNDRangeKernel` call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Enqueue {
    pub global: Sizes,
    pub local: Sizes,
    pub offset: Sizes,
}

impl Enqueue {
    pub fn groups(&self) -> Sizes {
        per_axis(|axis| self.global[axis].div_ceil(self.local[axis]))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Plan {
    launch: Launch,
    local: Sizes,
    enqueues: Vec<Enqueue>,
}

impl Plan {
    pub fn new(launch: &Launch, limits: &GroupLimits) -> Result<Self, Vec<BrokenRule>> {
        let launch = launch.without_unused_axes();
        let Launch { global, offset, .. } = launch;
        let local = launch.local.unwrap_or_else(|| match launch.fit {
            Fit::Exact => launch.driver.choose(global, limits, launch.non_uniform),
            Fit::Pad | Fit::Split => [HOST_LOCAL_SIZE.min(limits.along(0)), 1, 1],
        });
        let broken = broken_rules(&launch, local, limits);
        if !broken.is_empty() {
            return Err(broken);
        }
        let enqueues = match launch.fit {
            Fit::Exact => vec![Enqueue { global, local, offset }],
            Fit::Pad => {
                let global = per_axis(|axis| global[axis].next_multiple_of(local[axis]));
                vec![Enqueue { global, local, offset }]
            }
            Fit::Split => Enqueue { global, local, offset }.uniform_pieces().collect(),
        };
        Ok(Self { launch, local, enqueues })
    }

    /// The launch as asked for, with unused axes at size 1 and offset 0.
    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    pub fn dim(&self) -> usize {
        self.launch.axes()
    }

    /// The local size, with NULL resolved.
    pub fn local(&self) -> Sizes {
        self.local
    }

    pub fn enqueues(&self) -> &[Enqueue] {
        &self.enqueues
    }

    /// The global size of all enqueues together, padding included.
    pub fn extent(&self) -> Sizes {
        match self.launch.fit {
            Fit::Pad => self.enqueues[0].global,
            Fit::Exact | Fit::Split => self.launch.global,
        }
    }

    /// The shape of the largest group that runs.
    pub fn largest_group(&self) -> Sizes {
        per_axis(|axis| self.local[axis].min(self.extent()[axis].max(1)))
    }

    pub fn groups(&self) -> Sizes {
        per_axis(|axis| self.extent()[axis].div_ceil(self.local[axis]))
    }

    pub fn item_count(&self) -> u128 {
        product(self.extent())
    }

    /// Whether a model of a driver chose the local size.
    pub fn driver_chose(&self) -> bool {
        self.launch.local.is_none() && self.launch.fit == Fit::Exact
    }
}

impl Enqueue {
    /// Up to eight boxes, each with one group shape: whole part before remainder, x fastest.
    pub fn uniform_pieces(self) -> impl Iterator<Item = Self> {
        // Each of the three bits says whether its axis takes the remainder.
        (0..8).filter_map(move |remainder_axes: usize| {
            let mut piece = self;
            for axis in 0..3 {
                let rest = self.global[axis] % self.local[axis];
                let whole = self.global[axis] - rest;
                if remainder_axes & (1 << axis) == 0 {
                    piece.global[axis] = whole;
                } else {
                    piece.global[axis] = rest;
                    piece.local[axis] = rest;
                    piece.offset[axis] += whole;
                }
            }
            (product(piece.global) > 0).then_some(piece)
        })
    }
}
