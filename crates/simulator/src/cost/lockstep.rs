//! Replays the paths of a subgroup's work-items side by side.
//!
//! Of the blocks that lanes wait to enter, the earliest in the code runs next, and one in a callee before any in its
//! caller. So lanes that part at a branch meet again after it, and a loop goes on until its last lane leaves.

use std::collections::BTreeMap;
use std::ops::Range;

use ndrange_findings::{CostModel, CostSite, Counter, Counters};
use ndrange_source::Line;

use super::sites::SiteCosts;
use crate::blocks::{BasicBlock, Probe, ProbedAccess};
use crate::object::Object;
use crate::pointer;

/// That is 128 MiB, for all lanes of one subgroup between two barriers.
const MAX_PATH_ENTRIES: usize = 16 << 20;

struct Lane {
    /// The index of its work-item in the launch.
    item: u32,
    /// The part of `Lockstep::paths` that is still to be replayed.
    path: Range<usize>,
}

/// How often subgroups ran one block.
#[derive(Clone, Copy, Default)]
struct BlockRuns {
    count: u64,
    /// The busy lanes of all those runs together.
    busy_lanes: u64,
}

pub struct Lockstep<'a> {
    blocks: &'a [BasicBlock],
    /// The lanes in a subgroup.
    width: u32,
    /// The paths of a subgroup's lanes, one after another. A block's number is followed by the values of its probes.
    pub paths: Vec<u64>,
    lanes: Vec<Lane>,
    /// By block.
    runs: Vec<BlockRuns>,
    sites: SiteCosts,
    /// The instructions of each item of the launch, if they are wanted.
    pub work: Vec<u32>,
    /// The accesses of each item of the present group.
    accesses: Vec<u64>,
    pub most_item_accesses: u64,
    /// The instructions of all lanes so far.
    pub instructions: u64,
    /// What each lane does at the probe that is being counted.
    request: Vec<Option<i32>>,
}

impl<'a> Lockstep<'a> {
    pub fn new(blocks: &'a [BasicBlock], objects: Vec<Object>, model: CostModel, items_with_work: u32) -> Self {
        Self {
            blocks,
            width: model.width,
            paths: Vec::new(),
            lanes: Vec::new(),
            runs: vec![BlockRuns::default(); blocks.len()],
            sites: SiteCosts::new(objects, model.sector_bytes),
            work: vec![0; items_with_work as usize],
            accesses: Vec::new(),
            most_item_accesses: 0,
            instructions: 0,
            request: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.paths.len() > MAX_PATH_ENTRIES
    }

    pub fn start_group(&mut self, items: usize) {
        self.paths.clear();
        self.accesses = vec![0; items];
    }

    /// It must be called for each item of the group in turn, once that has come to a barrier or its end.
    pub fn end_lane(&mut self, item: u32, local_index: u32) {
        let path_start = self.lanes.last().map_or(0, |lane| lane.path.end);
        self.lanes.push(Lane { item, path: path_start..self.paths.len() });
        let items_done = local_index as usize + 1;
        if self.lanes.len() == self.width as usize || items_done == self.accesses.len() {
            self.replay(items_done - self.lanes.len());
            self.paths.clear();
            self.lanes.clear();
        }
    }

    fn replay(&mut self, first_local_index: usize) {
        let mut busy = Vec::new();
        while let Some(number) = self.next_block() {
            busy.clear();
            busy.extend((0..self.lanes.len()).filter(|&lane| self.block_awaited_by(&self.lanes[lane]) == Some(number)));
            self.replay_block(number, &busy, first_local_index);
        }
        for &accesses in &self.accesses[first_local_index..first_local_index + self.lanes.len()] {
            self.most_item_accesses = self.most_item_accesses.max(accesses);
        }
    }

    fn next_block(&self) -> Option<usize> {
        let awaited = self.lanes.iter().filter_map(|lane| self.block_awaited_by(lane));
        awaited.min_by_key(|&number| (self.blocks[number].rank, number))
    }

    /// `None` at the end of the lane's path.
    fn block_awaited_by(&self, lane: &Lane) -> Option<usize> {
        if lane.path.is_empty() { None } else { Some(self.paths[lane.path.start] as usize) }
    }

    /// `busy` lists the lanes that run the block.
    fn replay_block(&mut self, number: usize, busy: &[usize], first_local_index: usize) {
        let block = &self.blocks[number];
        let mut accesses = 0;
        for (index, &(line, probe)) in block.probes.iter().enumerate() {
            match probe {
                Probe::Branch => {
                    self.gather(busy, index, |condition| Some((condition != 0).into()));
                    self.sites.count_branch(line, &self.request);
                }
                Probe::Access(access) => {
                    self.count_access(busy, index, line, access);
                    accesses += u64::from(access.requests);
                }
            }
        }
        for &index in busy {
            let lane = &mut self.lanes[index];
            lane.path.start += 1 + block.probes.len();
            self.accesses[first_local_index + index] += accesses;
            if let Some(work) = self.work.get_mut(lane.item as usize) {
                *work = work.saturating_add(block.instructions);
            }
        }
        self.runs[number].count += 1;
        self.runs[number].busy_lanes += busy.len() as u64;
        self.instructions += u64::from(block.instructions) * busy.len() as u64;
    }

    /// A pointer may lead to another object in each lane, and each object gets requests of its own.
    fn count_access(&mut self, busy: &[usize], probe: usize, line: Line, access: ProbedAccess) {
        let mut least_object = 0;
        while let Some(object) = self.first_object_from(least_object, busy, probe) {
            for request in 0..access.requests {
                let displacement = (access.first_byte + request * access.bytes) as i32;
                self.gather(busy, probe, |pointer| {
                    let first_byte = pointer::offset_of(pointer).saturating_add(displacement);
                    if pointer::object_of(pointer) == object { Some(first_byte) } else { None }
                });
                self.sites.count_access(line, object, access.verb, access.bytes, &self.request);
            }
            let Some(next) = object.checked_add(1) else { break };
            least_object = next;
        }
    }

    /// The lowest number, from `least` up, of an object that a busy lane points into.
    fn first_object_from(&self, least: usize, busy: &[usize], probe: usize) -> Option<usize> {
        let objects = busy.iter().map(|&lane| pointer::object_of(self.probed_value(lane, probe)));
        objects.filter(|&object| object >= least).min()
    }

    /// The value at one of the probes of the block that the lane is about to run.
    fn probed_value(&self, lane: usize, probe: usize) -> u64 {
        self.paths[self.lanes[lane].path.start + 1 + probe]
    }

    /// Fills `request` from the busy lanes' values at a probe.
    fn gather(&mut self, busy: &[usize], probe: usize, entry_for: impl Fn(u64) -> Option<i32>) {
        self.request.clear();
        self.request.resize(self.lanes.len(), None);
        for &lane in busy {
            self.request[lane] = entry_for(self.probed_value(lane, probe));
        }
    }

    /// In the order of the source.
    pub fn sites(&self) -> Vec<CostSite> {
        self.sites.sorted()
    }

    /// Adds the counters of the `sites` to those of each line's instructions.
    pub fn counters_by_line(&self, sites: &[CostSite]) -> BTreeMap<Line, Counters> {
        let mut lines = BTreeMap::<Line, Counters>::new();
        for (block, runs) in self.blocks.iter().zip(&self.runs) {
            if runs.count == 0 {
                continue;
            }
            let idle_lanes = runs.count * u64::from(self.width) - runs.busy_lanes;
            for work in &block.lines {
                let counters = lines.entry(work.line).or_default();
                counters[Counter::Instructions] += runs.count * u64::from(work.instructions);
                counters[Counter::IdleLanes] += idle_lanes * u64::from(work.instructions);
                counters[Counter::FloatOperations] += runs.busy_lanes * u64::from(work.float_operations);
                counters[Counter::IntegerOperations] += runs.busy_lanes * u64::from(work.integer_operations);
                counters[Counter::Barriers] += runs.busy_lanes * u64::from(work.barriers);
            }
        }
        for site in sites {
            *lines.entry(site.line).or_default() += site.counters;
        }
        lines
    }
}
