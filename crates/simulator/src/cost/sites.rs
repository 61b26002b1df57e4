//! Adds up the cost of a subgroup's requests and branches, for each line and buffer.

use ndrange_compiler::types::Space;
use ndrange_findings::{CostSite, Counter, Counters, SiteAccess, Verb};
use ndrange_source::Line;
use ndrange_text::sort_by_key;
use rustc_hash::FxHashMap;

use super::requests::{bank_conflicts, distinct_addresses, sectors};
use crate::object::Object;
use crate::pointer::NULL_OBJECT;

/// The fields are in the order in which sites are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SiteKey {
    line: Line,
    verb: Verb,
    object: usize,
}

impl SiteKey {
    /// No access to the null pointer's object is counted, so this key is free, and comes first on its line.
    fn of_branches(line: Line) -> Self {
        Self { line, verb: Verb::Reads, object: NULL_OBJECT }
    }
}

/// How well a request shows its site's cost. Of two that cost the same, the one with more busy lanes is better.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Weight {
    cost: u32,
    busy_lanes: u32,
}

struct Tally {
    site: CostSite,
    example_weight: Weight,
}

/// The counters that one kind of access adds to.
struct AccessCounters {
    lanes: Counter,
    requests: Counter,
    cost: Counter,
}

impl AccessCounters {
    fn of(verb: Verb, is_local: bool) -> Self {
        use Counter::*;
        match verb {
            Verb::Updates if is_local => Self { lanes: LocalAtomics, requests: AtomicRequests, cost: ContendedAtomics },
            Verb::Updates => Self { lanes: GlobalAtomics, requests: AtomicRequests, cost: ContendedAtomics },
            Verb::Reads if is_local => {
                Self { lanes: LocalLoads, requests: LocalLoadRequests, cost: LocalLoadConflicts }
            }
            Verb::Reads => Self { lanes: GlobalLoads, requests: GlobalLoadRequests, cost: GlobalLoadSectors },
            Verb::Writes if is_local => {
                Self { lanes: LocalStores, requests: LocalStoreRequests, cost: LocalStoreConflicts }
            }
            Verb::Writes => Self { lanes: GlobalStores, requests: GlobalStoreRequests, cost: GlobalStoreSectors },
        }
    }
}

pub struct SiteCosts {
    objects: Vec<Object>,
    sector_bytes: u32,
    tallies: FxHashMap<SiteKey, Tally>,
    scratch: Vec<i32>,
}

impl SiteCosts {
    pub fn new(objects: Vec<Object>, sector_bytes: u32) -> Self {
        Self { objects, sector_bytes, tallies: FxHashMap::default(), scratch: Vec::new() }
    }

    /// Each busy lane has 1 if its condition held, and 0 if not.
    pub fn count_branch(&mut self, line: Line, lanes: &[Option<i32>]) {
        let failed = lanes.iter().filter(|&&lane| lane == Some(0)).count() as u32;
        let held = lanes.iter().filter(|&&lane| lane == Some(1)).count() as u32;
        let tally = self.tallies.entry(SiteKey::of_branches(line)).or_insert_with(|| Tally::new(line));
        tally.offer_example(lanes, Weight { cost: failed.min(held), busy_lanes: failed + held });
        tally.site.counters[Counter::Branches] += 1;
        tally.site.counters[Counter::DivergentBranches] += u64::from(failed > 0 && held > 0);
    }

    pub fn is_global(&self, object: usize) -> bool {
        self.objects.get(object).is_some_and(|object| object.space == Space::Global)
    }

    /// Each busy lane has its first byte within the object. Only global and local memory are counted.
    pub fn count_access(&mut self, line: Line, object: usize, verb: Verb, bytes: u32, lanes: &[Option<i32>]) {
        let Some(Object { name, space: space @ (Space::Global | Space::Local), sides, .. }) = self.objects.get(object)
        else {
            return;
        };
        let is_local = *space == Space::Local;
        let busy_lanes = lanes.iter().flatten().count() as u32;
        let addresses = distinct_addresses(lanes, &mut self.scratch);
        let cost = if verb == Verb::Updates {
            busy_lanes - addresses
        } else if is_local {
            bank_conflicts(lanes, bytes, verb == Verb::Reads, &mut self.scratch)
        } else {
            sectors(lanes, bytes, self.sector_bytes, &mut self.scratch)
        };

        let tally = self.tallies.entry(SiteKey { line, verb, object }).or_insert_with(|| Tally::new(line));
        if tally.offer_example(lanes, Weight { cost, busy_lanes }) {
            tally.site.access =
                Some(SiteAccess { buffer: name.to_string(), is_local, verb, bytes, sides: sides.clone() });
        }
        let counters = &mut tally.site.counters;
        let counted = AccessCounters::of(verb, is_local);
        counters[counted.lanes] += u64::from(busy_lanes);
        counters[counted.requests] += 1;
        counters[counted.cost] += u64::from(cost);
        if !is_local && verb != Verb::Updates {
            counters[Counter::GlobalBytesMoved] += u64::from(cost * self.sector_bytes);
            counters[Counter::GlobalBytesUsed] += u64::from(addresses * bytes);
        }
    }

    /// In the order of the source.
    pub fn sorted(&self) -> Vec<CostSite> {
        let mut tallies = Vec::from_iter(&self.tallies);
        sort_by_key(&mut tallies, |&(key, _)| *key);
        tallies.into_iter().map(|(_, tally)| tally.site.clone()).collect()
    }
}

impl Tally {
    fn new(line: Line) -> Self {
        let site = CostSite { line, access: None, counters: Counters::default(), example: Vec::new() };
        Self { site, example_weight: Weight::default() }
    }

    /// Keeps the request as the site's example if it is the most costly so far, and says whether it did.
    fn offer_example(&mut self, lanes: &[Option<i32>], weight: Weight) -> bool {
        let is_better = weight > self.example_weight;
        if is_better {
            self.example_weight = weight;
            self.site.example = lanes.to_vec();
        }
        is_better
    }
}
