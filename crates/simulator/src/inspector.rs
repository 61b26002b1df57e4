//! Picks out of a simulation's events what one work-item, its subgroup and its group did, and who touched one element.

use std::ops::{ControlFlow, Range as Slots};

use ndrange_compiler::types::Space;
use ndrange_findings::{Focus, Inspection, LaneRow, List, Moment, Region, Stop, Verb, Visit};
use ndrange_launch::{Range, linear, per_axis, unlinear, volume};
use ndrange_source::Line;
use ndrange_trace::MODELLED_SUBGROUP_WIDTH as WIDTH;
use ndrange_values::Bytes;
use rustc_hash::FxHashMap;

use crate::bytecode::{Code, Home, Named, Object, Op, Unset, Value};
use crate::describe::{describe, leaves, pointee};
use crate::event::{Event, Item, Observer};
use crate::flows::Flows;
use crate::memory::Access;
use crate::strides::Strides;

const MAX_VISITS: usize = 4096;
const MAX_MOMENTS: usize = 4096;
const MAX_LOCAL_WRITES: usize = 100_000;
const MAX_VARIABLES: usize = 48;
/// Of each instruction, for the lanes' view.
const MAX_TURNS: u32 = 16;

/// The writes to one region. The lanes of a vector and the members of a struct are counted apart, so that writing
/// each once counts as once.
struct WriteCounts {
    parts_per_element: u32,
    counts: Vec<u8>,
}

pub struct Inspector<'a> {
    code: &'a Code,
    objects: Vec<Object>,
    found: Inspection,
    /// By object.
    regions: Vec<Option<usize>>,
    /// By region.
    writes: Vec<WriteCounts>,
    flows: Flows,
    strides: Strides,
    element: Option<(usize, u32)>,
    /// The indices of the selected item and of its group's first.
    selected: u32,
    leader: u32,
    subgroup: u32,
    in_group: bool,
    running: Item,
    turns: FxHashMap<(usize, usize), u32>,
    rows: FxHashMap<(usize, u32), usize>,
    /// The numbers in all variables, and where each variable's lie.
    values: Vec<Value>,
    slots: Vec<Slots<usize>>,
    written: Vec<Value>,
    last_line: Line,
    /// Whether the last moment waits for the rest of the group.
    waiting: bool,
}

/// Notes the list as cut if it has no room.
fn has_room(length: usize, limit: usize, list: List, cut: &mut Vec<List>) -> bool {
    if length >= limit && !cut.contains(&list) {
        cut.push(list);
    }
    length < limit
}

impl<'a> Inspector<'a> {
    /// `None` if the launch has no such item.
    pub fn new(focus: &Focus, range: &Range, code: &'a Code, objects: Vec<Object>) -> Option<Self> {
        let position = range.position_of_id(focus.item.map(u64::from))?;
        let (corner, shape) = range.group_around(position);
        let subgroup = linear(per_axis(|axis| position[axis] - corner[axis]), shape) / WIDTH;
        let member = |index| range.id_at(per_axis(|axis| corner[axis] + unlinear(index, shape)[axis]));
        let members = (subgroup * WIDTH..volume(shape)).take(WIDTH as usize).map(member).collect();
        let mut found = Inspection { subgroup: members, ..Inspection::default() };

        let mut regions = Vec::new();
        let mut writes = Vec::new();
        for object in &objects {
            let is_shown = object.space != Space::Private && !object.name.is_empty();
            regions.push(is_shown.then_some(found.regions.len()));
            if is_shown {
                let part_bytes = object.element.number().map_or(1, |(scalar, _)| scalar.size());
                writes.push(WriteCounts { parts_per_element: object.element_bytes / part_bytes, counts: Vec::new() });
                found.regions.push(Region {
                    name: object.name.to_string(),
                    is_local: object.space == Space::Local,
                    length: object.length(),
                    element_bytes: object.element_bytes,
                    writes: Bytes::zeros(0),
                    row_length: None,
                });
            }
        }
        let mut values = Vec::new();
        let mut slots = Vec::new();
        for variable in &code.variables {
            let start = values.len();
            values.resize(start + leaves(&variable.ty).len(), Value::default());
            slots.push(start..values.len());
        }
        let named = |(name, index): &(String, u32)| {
            Some((found.regions.iter().position(|region| region.name == *name)?, *index))
        };
        Some(Self {
            element: focus.element.as_ref().and_then(named),
            selected: range.index_of(position)?,
            leader: range.index_of(corner)?,
            flows: Flows::default(),
            strides: Strides::new(range, found.regions.len()),
            code,
            objects,
            found,
            regions,
            writes,
            subgroup,
            in_group: false,
            running: Item::default(),
            turns: FxHashMap::default(),
            rows: FxHashMap::default(),
            values,
            slots,
            written: Vec::new(),
            last_line: Line::PRELUDE,
            waiting: false,
        })
    }

    pub fn finish(mut self) -> Inspection {
        for (region, WriteCounts { parts_per_element, counts }) in self.found.regions.iter_mut().zip(self.writes) {
            let most = |parts: &[u8]| parts.iter().copied().max().unwrap_or(0);
            region.writes = Vec::from_iter(counts.chunks(parts_per_element as usize).map(most)).into();
        }
        for (number, region) in self.found.regions.iter_mut().enumerate() {
            region.row_length = self.strides.row_length(number).filter(|&length| length <= region.length);
        }
        self.found.cut.extend(self.flows.is_full().then_some(List::Flows));
        self.found.flows = self.flows.found;
        self.found.rows.dedup();
        self.found
    }

    fn access(&mut self, access: &Access) {
        let Some(number) = self.regions[access.object].filter(|_| self.in_group || access.space != Space::Local) else {
            return;
        };
        let Inspection { regions, by_item, of_element, cut, .. } = &mut self.found;
        let region = &regions[number];
        let WriteCounts { parts_per_element, counts } = &mut self.writes[number];
        if access.verb != Verb::Reads {
            counts.resize((region.length * *parts_per_element) as usize, 0);
            for part in access.covered(region.element_bytes / *parts_per_element) {
                if let Some(count) = counts.get_mut(part as usize) {
                    *count = count.saturating_add(1);
                }
            }
        }
        let line = self.code.lines[access.site];
        for index in access.covered(region.element_bytes) {
            let visit = Visit { item: self.running.global_id, region: number, index, line, verb: access.verb };
            let mut note = |visits: &mut Vec<Visit>, list| {
                // The lanes of a vector come one by one.
                let is_new = *parts_per_element == 1 || visits.last() != Some(&visit);
                if is_new && has_room(visits.len(), MAX_VISITS, list, cut) {
                    visits.push(visit);
                }
            };
            if self.running.index == self.selected {
                note(by_item, List::ByItem);
            }
            if self.element == Some((number, index)) {
                note(of_element, List::OfElement);
            }
            if self.in_group {
                self.flows.note(self.running.local_index, visit);
            }
            self.strides.note(self.running.index, visit);
        }
        let index = access.offset / region.element_bytes;
        self.fill_lane(access.site, Some((number, access.verb)), index);
    }

    fn local_write(&mut self, object: usize, index: u32) {
        let Inspection { local_writes, cut, .. } = &mut self.found;
        if let Some(region) = self.regions[object].filter(|_| self.in_group)
            && has_room(local_writes.len(), MAX_LOCAL_WRITES, List::LocalWrites, cut)
        {
            local_writes.push((region, index, describe(&self.objects[object].element, &self.written, &self.objects)));
        }
        self.written.clear();
    }

    fn fill_lane(&mut self, site: usize, access: Option<(usize, Verb)>, value: u32) {
        if !self.in_group || self.running.local_index / WIDTH != self.subgroup {
            return;
        }
        let line = self.code.lines[site];
        // A copy both reads and writes at one instruction.
        let site = 2 * site + usize::from(matches!(access, Some((_, Verb::Reads))));
        let lane = (self.running.local_index % WIDTH) as usize;
        let rows = &mut self.found.rows;
        let turn = *self.turns.entry((site, lane)).and_modify(|turn| *turn += 1).or_default();
        if turn < MAX_TURNS && rows.len() < MAX_VISITS {
            let row = *self.rows.entry((site, turn)).or_insert_with(|| {
                rows.push(LaneRow { line, turn, access, lanes: vec![None; self.found.subgroup.len()] });
                rows.len() - 1
            });
            // One instruction may reach several objects, and a row has room for one.
            rows[row].lanes[lane] = Some(value).filter(|_| rows[row].access == access);
        }
    }

    fn moment(&mut self, site: usize) {
        let (line, stop, limit) = match self.code.ops[site] {
            Op::Line { .. } => (self.code.lines[site], Stop::Line, MAX_MOMENTS / 2),
            Op::Barrier { .. } => (self.code.lines[site], Stop::Barrier, MAX_MOMENTS),
            _ => (self.last_line, Stop::End, MAX_MOMENTS + 1),
        };
        self.last_line = line;
        let fits = has_room(self.found.moments.len(), limit, List::Moments, &mut self.found.cut);
        if fits {
            let variables = self.variables(site, line, stop);
            let local_writes = self.found.local_writes.len();
            self.found.moments.push(Moment { line, stop, variables, local_writes });
        }
        self.waiting = fits && stop != Stop::Line;
    }

    fn variables(&self, site: usize, line: Line, stop: Stop) -> Vec<(String, String)> {
        let is_shown = |&(variable, values): &(&Named, &[Value])| {
            let first = values.first().copied().filter(|value| value.unset == Unset::NONE);
            // On its own line, a variable still holds the last turn's value until its declaration has run again.
            let is_set = matches!(variable.home, Home::Registers(_)) && first.is_some() && site >= variable.first_site;
            let is_declared = stop != Stop::Line || variable.lines[0] < line || variable.is_parameter || is_set;
            // A buffer's own pointer says nothing.
            let target =
                first.filter(|_| variable.ty.target().is_some()).and_then(|pointer| pointee(pointer, &self.objects));
            let is_own_pointer = target.is_some_and(|(object, index)| object.name == variable.name && index == 0);
            (variable.lines[0]..=variable.lines[1]).contains(&line) && is_declared && !is_own_pointer
        };
        let all = self.code.variables.iter().zip(self.slots.iter().map(|slots| &self.values[slots.clone()]));
        let described = |(variable, values): (&Named, _)| {
            (variable.name.to_string(), describe(&variable.ty, values, &self.objects))
        };
        all.filter(is_shown).take(MAX_VARIABLES).map(described).collect()
    }
}

impl Observer for Inspector<'_> {
    fn follows_group(&self) -> bool {
        self.in_group
    }

    fn follows_item(&self) -> bool {
        self.running.index == self.selected
    }

    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        match event {
            Event::GroupStarts { leader } => self.in_group = leader == self.leader,
            Event::GroupGathers => {
                self.flows.barriers += u32::from(self.in_group);
                if let Some(moment) = self.found.moments.last_mut().filter(|_| std::mem::take(&mut self.waiting)) {
                    moment.local_writes = self.found.local_writes.len();
                }
            }
            Event::Runs(item) => self.running = item,
            Event::Access(access) => self.access(&access),
            Event::Branch { site, holds } => self.fill_lane(site, None, holds.into()),
            Event::Variable { slot, value } => self.values[slot] = value,
            Event::Moment { site } if self.follows_item() => self.moment(site),
            Event::Moment { .. } => {}
            Event::Written(value) => self.written.push(value),
            Event::LocalWrite { object, index } => self.local_write(object, index),
        }
        ControlFlow::Continue(())
    }
}
