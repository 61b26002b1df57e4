//! Replays the paths of a subgroup's work-items side by side.
//!
//! Of the blocks that lanes wait to enter, the earliest in the code runs next, and one in a callee before any in its
//! caller. So lanes that part at a branch meet again after it, and a loop goes on until its last lane leaves.

use std::collections::BTreeMap;

use ndrange_compiler::types::Space;
use ndrange_findings::{CostModel, CostSite, Counter, Counters, SiteAccess, Verb};
use ndrange_source::Line;
use rustc_hash::FxHashMap;

use crate::blocks::{Blocks, Noted};
use crate::bytecode::Object;
use crate::requests::{bank_conflicts, distinct_addresses, sectors};

/// 128 MiB, for all lanes of one subgroup between two barriers.
const MOST_PATH_ENTRIES: usize = 16 << 20;

struct Site {
    found: CostSite,
    /// What its example costs, and its busy lanes.
    worst: (u32, u32),
}

pub struct Lockstep<'a> {
    blocks: &'a Blocks,
    objects: Vec<Object>,
    model: CostModel,
    /// The paths of a subgroup's lanes, one after another. A block's number is followed by what was noted in it.
    pub paths: Vec<u64>,
    /// For each lane: its item, and the part of `paths` that is still to be replayed.
    lanes: Vec<(u32, std::ops::Range<usize>)>,
    /// For each block: how often a subgroup ran it, and the busy lanes in all those runs.
    runs: Vec<[u64; 2]>,
    /// By line, object and verb. A branch has object 0.
    sites: FxHashMap<(Line, usize, u8), Site>,
    /// The instructions of each item of the launch, if they are wanted.
    pub work: Vec<u32>,
    /// The accesses of each item of the present group.
    accesses: Vec<u64>,
    pub most_item_accesses: u64,
    /// Those of all lanes so far.
    pub instructions: u64,
    request: Vec<Option<i32>>,
    scratch: Vec<i32>,
}

impl<'a> Lockstep<'a> {
    pub fn new(blocks: &'a Blocks, objects: Vec<Object>, model: CostModel, items_with_work: u32) -> Self {
        Self {
            blocks,
            objects,
            model,
            paths: Vec::new(),
            lanes: Vec::new(),
            runs: vec![[0; 2]; blocks.all.len()],
            sites: FxHashMap::default(),
            work: vec![0; items_with_work as usize],
            accesses: Vec::new(),
            most_item_accesses: 0,
            instructions: 0,
            request: Vec::new(),
            scratch: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.paths.len() > MOST_PATH_ENTRIES
    }

    pub fn start_group(&mut self, items: u32) {
        self.paths.clear();
        self.accesses = vec![0; items as usize];
    }

    /// To be called for each item of the group in turn, once it has come to a barrier or its end.
    pub fn end_lane(&mut self, item: u32, local_index: u32) {
        self.lanes.push((item, self.lanes.last().map_or(0, |(_, path)| path.end)..self.paths.len()));
        let end = local_index as usize + 1;
        if self.lanes.len() == self.model.width as usize || end == self.accesses.len() {
            self.replay(end - self.lanes.len());
            self.paths.clear();
            self.lanes.clear();
        }
    }

    fn replay(&mut self, first_local_index: usize) {
        let blocks = &self.blocks.all;
        let mut busy = Vec::new();
        let next_block =
            |paths: &[u64], path: &std::ops::Range<usize>| (!path.is_empty()).then(|| paths[path.start] as usize);
        while let Some(number) = self
            .lanes
            .iter()
            .filter_map(|(_, path)| next_block(&self.paths, path))
            .min_by_key(|&number| (blocks[number].rank, number))
        {
            let block = &blocks[number];
            busy.clear();
            busy.extend(
                (0..self.lanes.len()).filter(|&lane| next_block(&self.paths, &self.lanes[lane].1) == Some(number)),
            );
            let mut accesses = 0;
            for (place, &(line, noted)) in block.notes.iter().enumerate() {
                accesses += self.count_note(&busy, 1 + place, line, noted);
            }
            for &lane in &busy {
                let (item, path) = &mut self.lanes[lane];
                path.start += 1 + block.notes.len();
                self.accesses[first_local_index + lane] += accesses;
                if let Some(work) = self.work.get_mut(*item as usize) {
                    *work = work.saturating_add(block.instructions);
                }
            }
            self.runs[number] = [self.runs[number][0] + 1, self.runs[number][1] + busy.len() as u64];
            self.instructions += u64::from(block.instructions) * busy.len() as u64;
        }
        self.most_item_accesses = self.accesses[first_local_index..][..self.lanes.len()]
            .iter()
            .fold(self.most_item_accesses, |most, &own| most.max(own));
    }

    /// `place` counts from each busy lane's entry for the block. Gives the accesses that each lane made.
    fn count_note(&mut self, busy: &[usize], place: usize, line: Line, noted: Noted) -> u64 {
        let value = |this: &Self, lane: usize| this.paths[this.lanes[lane].1.start + place];
        let Noted::Access { verb, first_byte, bytes, parts } = noted else {
            self.gather(busy, |this, lane| Some((value(this, lane) != 0).into()));
            self.count_branch(line);
            return 0;
        };
        // A pointer may lead to another buffer in each lane.
        let object_of = |this: &Self, lane| (value(this, lane) >> 32) as usize;
        let mut next = busy.iter().map(|&lane| object_of(self, lane)).min();
        while let Some(object) = next {
            for part in 0..parts {
                let address = |pointer: u64| (pointer as i32).saturating_add((first_byte + part * bytes) as i32);
                self.gather(busy, |this, lane| (object_of(this, lane) == object).then(|| address(value(this, lane))));
                self.count_access(line, object, verb, bytes);
            }
            next = busy.iter().map(|&lane| object_of(self, lane)).filter(|&other| other > object).min();
        }
        parts.into()
    }

    fn gather(&mut self, busy: &[usize], value: impl Fn(&Self, usize) -> Option<i32>) {
        self.request.clear();
        self.request.resize(self.lanes.len(), None);
        for &lane in busy {
            self.request[lane] = value(self, lane);
        }
    }

    fn count_branch(&mut self, line: Line) {
        let [failed, held] =
            [0, 1].map(|outcome| self.request.iter().filter(|&&lane| lane == Some(outcome)).count() as u32);
        let counters = self.site(line, None, (failed.min(held), failed + held));
        counters[Counter::Branches] += 1;
        counters[Counter::DivergentBranches] += u64::from(failed > 0 && held > 0);
    }

    fn count_access(&mut self, line: Line, object: usize, verb: Verb, bytes: u32) {
        use Counter::*;
        let Some(space @ (Space::Global | Space::Local)) = self.objects.get(object).map(|object| object.space) else {
            return;
        };
        let request = &self.request;
        let scratch = &mut self.scratch;
        let lanes = request.iter().flatten().count() as u32;
        let addresses = distinct_addresses(request, scratch);
        let (cost, [of_lanes, of_requests, of_cost]) = match (verb, space) {
            (Verb::Updates, Space::Local) => (lanes - addresses, [LocalAtomics, AtomicRequests, ContendedAtomics]),
            (Verb::Updates, _) => (lanes - addresses, [GlobalAtomics, AtomicRequests, ContendedAtomics]),
            (Verb::Reads, Space::Local) => {
                (bank_conflicts(request, bytes, true, scratch), [LocalLoads, LocalLoadRequests, LocalLoadConflicts])
            }
            (_, Space::Local) => {
                (bank_conflicts(request, bytes, false, scratch), [LocalStores, LocalStoreRequests, LocalStoreConflicts])
            }
            (Verb::Reads, _) => (
                sectors(request, bytes, self.model.sector_bytes, scratch),
                [GlobalLoads, GlobalLoadRequests, GlobalLoadSectors],
            ),
            _ => (
                sectors(request, bytes, self.model.sector_bytes, scratch),
                [GlobalStores, GlobalStoreRequests, GlobalStoreSectors],
            ),
        };
        let sector_bytes = self.model.sector_bytes;
        let counters = self.site(line, Some((object, verb, bytes)), (cost, lanes));
        counters[of_lanes] += u64::from(lanes);
        counters[of_requests] += 1;
        counters[of_cost] += u64::from(cost);
        if space == Space::Global && verb != Verb::Updates {
            counters[GlobalBytesMoved] += u64::from(cost * sector_bytes);
            counters[GlobalBytesUsed] += u64::from(addresses * bytes);
        }
    }

    /// Keeps the present request as the site's example, if it is the dearest so far.
    fn site(&mut self, line: Line, access: Option<(usize, Verb, u32)>, cost: (u32, u32)) -> &mut Counters {
        let describe = |(object, verb, bytes): (usize, Verb, u32)| {
            let Object { name, space, sides, .. } = &self.objects[object];
            SiteAccess { buffer: name.to_string(), is_local: *space == Space::Local, verb, bytes, sides: sides.clone() }
        };
        let key = access.map_or((line, 0, 0), |(object, verb, _)| (line, object, verb as u8));
        let new = || Site {
            found: CostSite { line, access: None, counters: Counters::default(), example: Vec::new() },
            worst: (0, 0),
        };
        let site = self.sites.entry(key).or_insert_with(new);
        if cost > site.worst {
            site.worst = cost;
            site.found.access = access.map(describe);
            site.found.example = self.request.clone();
        }
        &mut site.found.counters
    }

    /// The counters of each line, and the sites, both in the order of the source.
    pub fn counts(&self) -> (BTreeMap<Line, Counters>, Vec<CostSite>) {
        let mut lines = BTreeMap::<Line, Counters>::new();
        for (block, &[runs, lanes]) in self.blocks.all.iter().zip(&self.runs).filter(|(_, runs)| runs[0] > 0) {
            for work in &block.lines {
                let counters = lines.entry(work.line).or_default();
                counters[Counter::Instructions] += runs * u64::from(work.instructions);
                counters[Counter::IdleLanes] +=
                    (runs * u64::from(self.model.width) - lanes) * u64::from(work.instructions);
                counters[Counter::FloatOperations] += lanes * u64::from(work.float_operations);
                counters[Counter::IntegerOperations] += lanes * u64::from(work.integer_operations);
                counters[Counter::Barriers] += lanes * u64::from(work.barriers);
            }
        }
        let mut sites = Vec::from_iter(&self.sites);
        sites.sort_by_key(|&(&(line, object, verb), _)| (line, verb, object));
        for (_, site) in &sites {
            *lines.entry(site.found.line).or_default() += site.found.counters;
        }
        (lines, sites.into_iter().map(|(_, site)| site.found.clone()).collect())
    }
}
