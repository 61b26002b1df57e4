//! What a launch costs on a model of a GPU, for the whole, for each line and for each access.

use std::ops::{AddAssign, Index, IndexMut};

use ndrange_source::Line;
use ndrange_values::Bytes;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumString, IntoStaticStr, VariantArray};

use crate::finding::Verb;

/// Local memory has so many banks, each one word wide.
pub const BANKS: u32 = 32;
pub const BANK_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct CostModel {
    /// The lanes in a subgroup.
    pub width: u32,
    /// Global memory moves in aligned blocks of this size.
    pub sector_bytes: u32,
}

impl Default for CostModel {
    /// As on NVIDIA's cards.
    fn default() -> Self {
        Self { width: 32, sector_bytes: 32 }
    }
}

/// Scripts and exercises depend on the names. `docs/cost.md` defines each.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, EnumCount, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "camelCase")]
pub enum Counter {
    GlobalLoads,
    GlobalLoadRequests,
    GlobalLoadSectors,
    GlobalStores,
    GlobalStoreRequests,
    GlobalStoreSectors,
    GlobalBytesMoved,
    GlobalBytesUsed,
    LocalLoads,
    LocalLoadRequests,
    LocalLoadConflicts,
    LocalStores,
    LocalStoreRequests,
    LocalStoreConflicts,
    GlobalAtomics,
    LocalAtomics,
    AtomicRequests,
    ContendedAtomics,
    Branches,
    DivergentBranches,
    Barriers,
    Instructions,
    IdleLanes,
    FloatOperations,
    IntegerOperations,
}

/// A count for each `Counter`, which is also its index: `counters[Counter::Branches]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Counters([u64; Counter::COUNT]);

impl Index<Counter> for Counters {
    type Output = u64;

    fn index(&self, counter: Counter) -> &u64 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Counters {
    fn index_mut(&mut self, counter: Counter) -> &mut u64 {
        &mut self.0[counter as usize]
    }
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        for (count, added) in self.0.iter_mut().zip(other.0) {
            *count += added;
        }
    }
}

impl Counters {
    pub fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|count| (count as f64 * factor).round() as u64))
    }

    pub fn sum(&self, counters: &[Counter]) -> u64 {
        counters.iter().map(|&counter| self[counter]).sum()
    }

    pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> {
        Counter::VARIANTS.iter().map(|&counter| (counter.into(), self[counter]))
    }
}

/// One kind of access to one buffer on one line, or that line's branches.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct CostSite {
    pub line: Line,
    /// `None` for a branch.
    pub access: Option<SiteAccess>,
    pub counters: Counters,
    /// Its most costly request, with `None` for each idle lane. For an access, a lane has its first byte within the
    /// buffer. For a branch, it has 1 if the condition held, and 0 if not.
    pub example: Vec<Option<i32>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SiteAccess {
    pub buffer: String,
    pub is_local: bool,
    pub verb: Verb,
    /// How many each lane reads or writes.
    pub bytes: u32,
    /// The lengths along each axis, if the source declares them.
    pub sides: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Profile {
    pub model: CostModel,
    /// If only some groups were counted, all counters are scaled up to the whole launch.
    pub totals: Counters,
    pub lines: Vec<(Line, Counters)>,
    pub sites: Vec<CostSite>,
    pub items: u32,
    pub groups: u32,
    pub counted_groups: u32,
    /// The most accesses to global and local memory that one work-item made.
    pub most_item_accesses: u64,
    pub most_item_global_accesses: u64,
    /// The local memory of one group.
    pub local_bytes: u32,
    /// Each work-item's instructions as a `u32`, in the order of the launch. It is empty unless all were counted.
    pub work: Bytes,
}

impl Profile {
    /// The bytes that all reads of a buffer ask for, or all writes. An atomic counts as both, and a byte that several
    /// lanes share counts once in each request.
    pub fn bytes_asked_of(&self, buffer: &str, writes: bool) -> u64 {
        let wanted_verb = if writes { Verb::Writes } else { Verb::Reads };
        let mut bytes = 0;
        for CostSite { access, counters, .. } in &self.sites {
            let Some(access) = access else { continue };
            if access.buffer != buffer || access.is_local {
                continue;
            }
            if access.verb == Verb::Updates {
                let addresses = counters[Counter::GlobalAtomics].saturating_sub(counters[Counter::ContendedAtomics]);
                bytes += addresses * u64::from(access.bytes);
            } else if access.verb == wanted_verb {
                bytes += counters[Counter::GlobalBytesUsed];
            }
        }
        bytes
    }

    /// The profile of both launches together. Its `work` is empty.
    pub fn followed_by(mut self, next: Self) -> Self {
        self.totals += next.totals;
        for (line, counters) in next.lines {
            match self.lines.binary_search_by_key(&line, |&(line, _)| line) {
                Ok(index) => self.lines[index].1 += counters,
                Err(index) => self.lines.insert(index, (line, counters)),
            }
        }
        for site in next.sites {
            let is_same_site = |earlier: &CostSite| earlier.line == site.line && earlier.access == site.access;
            if let Some(index) = self.sites.iter().position(is_same_site) {
                self.sites[index].counters += site.counters;
            } else {
                let index = self.sites.partition_point(|earlier| earlier.line <= site.line);
                self.sites.insert(index, site);
            }
        }
        Self {
            items: self.items.saturating_add(next.items),
            groups: self.groups.saturating_add(next.groups),
            counted_groups: self.counted_groups.saturating_add(next.counted_groups),
            most_item_accesses: self.most_item_accesses.max(next.most_item_accesses),
            most_item_global_accesses: self.most_item_global_accesses.max(next.most_item_global_accesses),
            local_bytes: self.local_bytes.max(next.local_bytes),
            work: Bytes::zeros(0),
            ..self
        }
    }

    /// The estimate for a launch with `factor` times as many groups. `counted_groups` stays as it is.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.totals = self.totals.scaled(factor);
        for (_, counters) in &mut self.lines {
            *counters = counters.scaled(factor);
        }
        for site in &mut self.sites {
            site.counters = site.counters.scaled(factor);
        }
        let scale = |count: u32| (f64::from(count) * factor).round() as u32;
        Self { items: scale(self.items), groups: scale(self.groups), ..self }
    }

    pub fn is_sampled(&self) -> bool {
        self.counted_groups < self.groups
    }
}
