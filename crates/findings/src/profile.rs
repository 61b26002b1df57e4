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
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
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

/// One kind of access to one buffer on one line, or that line's tests.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct CostSite {
    pub line: Line,
    /// `None` for a branch.
    pub access: Option<SiteAccess>,
    pub counters: Counters,
    /// Its dearest request. Each busy lane has its first byte within the buffer, or 1 if its test held and 0 if not.
    pub example: Vec<Option<i32>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SiteAccess {
    pub buffer: String,
    pub is_local: bool,
    pub verb: Verb,
    /// For each lane.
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
    /// The local memory of one group.
    pub local_bytes: u32,
    /// Each work-item's instructions as a `u32`, in the order of the launch. It is empty unless all were counted.
    pub work: Bytes,
}

impl Profile {
    /// The different bytes of a buffer that each request asks for, over all that read it or over all that write it.
    pub fn bytes_asked_of(&self, buffer: &str, writes: bool) -> u64 {
        let asked = |CostSite { access, counters, .. }: &CostSite| {
            let access = access.as_ref().filter(|access| access.buffer == buffer && !access.is_local)?;
            match access.verb {
                Verb::Updates => Some(
                    counters[Counter::GlobalAtomics].saturating_sub(counters[Counter::ContendedAtomics])
                        * u64::from(access.bytes),
                ),
                verb => ((verb == Verb::Writes) == writes).then_some(counters[Counter::GlobalBytesUsed]),
            }
        };
        self.sites.iter().filter_map(asked).sum()
    }

    /// Both launches together. It has no work for each item.
    pub fn followed_by(mut self, next: Self) -> Self {
        self.totals += next.totals;
        for (line, counters) in next.lines {
            match self.lines.binary_search_by_key(&line, |known| known.0) {
                Ok(place) => self.lines[place].1 += counters,
                Err(place) => self.lines.insert(place, (line, counters)),
            }
        }
        for site in next.sites {
            match self.sites.iter_mut().find(|known| (known.line, &known.access) == (site.line, &site.access)) {
                Some(known) => known.counters += site.counters,
                None => self.sites.insert(self.sites.partition_point(|known| known.line <= site.line), site),
            }
        }
        Self {
            items: self.items.saturating_add(next.items),
            groups: self.groups.saturating_add(next.groups),
            counted_groups: self.counted_groups.saturating_add(next.counted_groups),
            most_item_accesses: self.most_item_accesses.max(next.most_item_accesses),
            local_bytes: self.local_bytes.max(next.local_bytes),
            work: Bytes::zeros(0),
            ..self
        }
    }

    /// As if there were so many times as many groups, of which no more were counted.
    pub fn scaled(mut self, factor: f64) -> Self {
        let counters =
            self.lines.iter_mut().map(|line| &mut line.1).chain(self.sites.iter_mut().map(|site| &mut site.counters));
        counters.chain([&mut self.totals]).for_each(|counters| *counters = counters.scaled(factor));
        let [items, groups] = [self.items, self.groups].map(|count| (f64::from(count) * factor).round() as u32);
        Self { items, groups, ..self }
    }

    pub fn is_sampled(&self) -> bool {
        self.counted_groups < self.groups
    }
}
