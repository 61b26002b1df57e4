//! Counts what subgroups do, as the simulator runs their lanes in lockstep.

use std::collections::BTreeMap;

use ndrange_findings::{CostModel, CostSite, Counter, Counters};
use ndrange_source::Line;

use super::sites::SiteCosts;
use crate::blocks::{BasicBlock, Probe, ProbedAccess};
use crate::group::Group;
use crate::lanes::{Mask, Row};
use crate::object::Object;
use crate::pointer;
use crate::registers::{Register, Registers};

/// How often subgroups ran one block.
#[derive(Clone, Copy, Default)]
struct BlockRuns {
    count: u64,
    /// The busy lanes of all those runs together.
    busy_lanes: u64,
}

/// What one work-item of the running group has done.
#[derive(Clone, Copy, Default)]
struct ItemWork {
    instructions: u32,
    accesses: u64,
    global_accesses: u64,
}

pub struct CostCounter<'a> {
    blocks: &'a [BasicBlock],
    /// The lanes in a subgroup.
    width: usize,
    /// By block.
    runs: Vec<BlockRuns>,
    sites: SiteCosts,
    group: Option<Group>,
    /// By local index.
    items: Vec<ItemWork>,
    /// The instructions of each item of the launch, if they are wanted.
    pub work: Vec<u32>,
    pub most_item_accesses: u64,
    pub most_item_global_accesses: u64,
    /// The instructions of all lanes so far.
    pub instructions: u64,
    /// What each lane does at the probe that is being counted.
    request: Vec<Option<i32>>,
}

/// The lanes of one subgroup, within their batch.
struct Subgroup {
    first_lane: usize,
    /// It is less than the width in a group's last subgroup.
    lane_count: usize,
    busy: Mask,
}

impl<'a> CostCounter<'a> {
    pub fn new(blocks: &'a [BasicBlock], objects: Vec<Object>, model: CostModel, items_with_work: u32) -> Self {
        Self {
            blocks,
            width: model.width as usize,
            runs: vec![BlockRuns::default(); blocks.len()],
            sites: SiteCosts::new(objects, model.sector_bytes),
            group: None,
            items: Vec::new(),
            work: vec![0; items_with_work as usize],
            most_item_accesses: 0,
            most_item_global_accesses: 0,
            instructions: 0,
            request: Vec::new(),
        }
    }

    pub fn start_group(&mut self, group: Group) {
        self.group = Some(group);
        self.items = vec![ItemWork::default(); group.item_count() as usize];
    }

    pub fn end_group(&mut self) {
        let Some(group) = self.group.take() else { return };
        for (local_index, item) in (0..).zip(&self.items) {
            self.most_item_accesses = self.most_item_accesses.max(item.accesses);
            self.most_item_global_accesses = self.most_item_global_accesses.max(item.global_accesses);
            if !self.work.is_empty() {
                self.work[group.item(local_index).index as usize] = item.instructions;
            }
        }
    }

    /// Takes the lanes of one subgroup out of `lanes`. `first_item` is the local index of the batch's lane 0.
    fn take_subgroup(&self, first_item: u32, lanes: &mut Mask) -> Option<Subgroup> {
        let first_lane = lanes.into_iter().next()? / self.width * self.width;
        let busy = *lanes & Mask::of_range(first_lane..first_lane + self.width);
        *lanes -= busy;
        Some(Subgroup {
            first_lane,
            lane_count: self.width.min(self.items.len() - first_item as usize - first_lane),
            busy,
        })
    }

    pub fn enter_block(&mut self, number: u32, first_item: u32, mut lanes: Mask) {
        let instructions = self.blocks[number as usize].instructions;
        for lane in lanes {
            let item = &mut self.items[first_item as usize + lane];
            item.instructions = item.instructions.saturating_add(instructions);
        }
        self.instructions += u64::from(instructions) * u64::from(lanes.count());
        self.runs[number as usize].busy_lanes += u64::from(lanes.count());
        while self.take_subgroup(first_item, &mut lanes).is_some() {
            self.runs[number as usize].count += 1;
        }
    }

    /// The register holds each lane's condition or pointer.
    pub fn probe(
        &mut self,
        line: Line,
        probe: Probe,
        registers: &Registers,
        value: Register,
        first_item: u32,
        mut lanes: Mask,
    ) {
        while let Some(subgroup) = self.take_subgroup(first_item, &mut lanes) {
            match probe {
                Probe::Branch => {
                    self.gather(&subgroup, subgroup.busy, |lane| (registers.bits(value, lane) != 0).into());
                    self.sites.count_branch(line, &self.request);
                }
                Probe::Access(access) => self.count_access(line, access, &subgroup, first_item, registers.row(value)),
            }
        }
    }

    /// A pointer may lead to another object in each lane, and each object gets requests of its own.
    fn count_access(
        &mut self,
        line: Line,
        access: ProbedAccess,
        subgroup: &Subgroup,
        first_item: u32,
        pointers: &Row<u64>,
    ) {
        let mut lanes = subgroup.busy;
        while !lanes.is_empty() {
            let object = pointer::object_of(pointers[lanes.first()]);
            let alike = lanes.filter(|lane| pointer::object_of(pointers[lane]) == object);
            lanes -= alike;
            let is_global = self.sites.is_global(object);
            for lane in alike {
                let item = &mut self.items[first_item as usize + lane];
                item.accesses += u64::from(access.requests);
                item.global_accesses += u64::from(access.requests) * u64::from(is_global);
            }
            for request in 0..access.requests {
                let displacement = i64::from(access.first_byte + request * access.bytes);
                self.gather(subgroup, alike, |lane| {
                    (pointer::offset_of(pointers[lane]) + displacement).clamp(i32::MIN.into(), i32::MAX.into()) as i32
                });
                self.sites.count_access(line, object, access.verb, access.bytes, &self.request);
            }
        }
    }

    /// Fills `request` with an entry for each of `lanes`.
    fn gather(&mut self, subgroup: &Subgroup, lanes: Mask, entry_for: impl Fn(usize) -> i32) {
        self.request.clear();
        self.request.resize(subgroup.lane_count, None);
        for lane in lanes {
            self.request[lane - subgroup.first_lane] = Some(entry_for(lane));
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
            let idle_lanes = runs.count * self.width as u64 - runs.busy_lanes;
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
