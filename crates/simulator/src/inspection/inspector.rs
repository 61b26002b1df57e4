//! Picks out of a simulation's events what one work-item, its subgroup and its group did, and who touched one element.

use std::ops::ControlFlow;

use ndrange_compiler::types::Space;
use ndrange_findings::{Focus, Inspection, List, Moment, Region, Stop, Verb, Visit};
use ndrange_launch::{Range, linear, per_axis, unlinear, volume};
use ndrange_source::Line;
use ndrange_trace::MODELLED_SUBGROUP_WIDTH;
use ndrange_values::Bytes;

use super::describe::describe;
use super::event::{Event, Observer};
use super::flows::FlowTracker;
use super::lane_rows::LaneRows;
use super::phases::PhaseTracker;
use super::row_lengths::RowLengths;
use super::survey::{Survey, Visitors};
use super::variables::Variables;
use super::write_counts::WriteCounts;
use crate::bytecode::{Code, Op, Site};
use crate::group::{Group, Item};
use crate::memory::Access;
use crate::object::Object;
use crate::value::Value;

const MAX_VISITS: usize = 4096;
const MAX_MOMENTS: usize = 4096;
const MAX_LOCAL_WRITES: usize = 100_000;

/// What the visitor has selected, as indices.
struct Selection {
    item: u32,
    first_item_of_group: u32,
    /// Within the group.
    subgroup: u32,
    /// A region, and an index in it.
    element: Option<(usize, u32)>,
}

pub struct Inspector<'a> {
    code: &'a Code,
    objects: Vec<Object>,
    selection: Selection,
    inspection: Inspection,
    /// By object. It is `None` for one that is not shown.
    region_indices: Vec<Option<usize>>,
    /// By region.
    write_counts: Vec<WriteCounts>,
    flow_tracker: FlowTracker,
    phase_tracker: PhaseTracker,
    row_lengths: RowLengths,
    lane_rows: LaneRows,
    variables: Variables<'a>,
    running: Item,
    is_in_selected_group: bool,
    /// The values for the next `Event::LocalWrite`.
    written: Vec<Value>,
    last_line: Line,
    /// Whether the last moment is one of the whole group, some of whose items have yet to come.
    awaits_group: bool,
}

/// If a list has reached its limit, this adds it to those that are `cut`.
fn has_room(length: usize, limit: usize, list: List, cut: &mut Vec<List>) -> bool {
    if length >= limit && !cut.contains(&list) {
        cut.push(list);
    }
    length < limit
}

fn region_of(object: &Object) -> Region {
    Region {
        name: object.name.to_string(),
        is_local: object.space == Space::Local,
        length: object.length(),
        element_bytes: object.element_bytes,
        writes: Bytes::zeros(0),
        row_length: None,
    }
}

/// The regions that are shown, and each object's index among them.
pub(super) fn regions_of(objects: &[Object]) -> (Vec<Region>, Vec<Option<usize>>) {
    let mut regions = Vec::new();
    let mut indices = vec![None; objects.len()];
    for (number, object) in objects.iter().enumerate() {
        if object.space != Space::Private && !object.name.is_empty() {
            indices[number] = Some(regions.len());
            regions.push(region_of(object));
        }
    }
    (regions, indices)
}

impl<'a> Inspector<'a> {
    /// `None` if the launch has no such item.
    pub fn new(focus: &Focus, range: &Range, code: &'a Code, objects: Vec<Object>) -> Option<Self> {
        let position = range.position_of_id(focus.item.map(u64::from))?;
        let (corner, shape) = range.group_around(position);
        let local_index = linear(per_axis(|axis| position[axis] - corner[axis]), shape);
        let subgroup = local_index / MODELLED_SUBGROUP_WIDTH;

        let (regions, region_indices) = regions_of(&objects);
        let mut inspection = Inspection { regions, depends_on_order: code.has_tickets(), ..Inspection::default() };
        let first_member = subgroup * MODELLED_SUBGROUP_WIDTH;
        for member in first_member..volume(shape).min(first_member + MODELLED_SUBGROUP_WIDTH) {
            let local_id = unlinear(member, shape);
            inspection.subgroup.push(range.id_at(per_axis(|axis| corner[axis] + local_id[axis])));
        }

        let shown_objects = objects.iter().zip(&region_indices).filter(|(_, region)| region.is_some());
        let write_counts = shown_objects.map(|(object, _)| WriteCounts::new(object)).collect();

        let element = focus.element.as_ref().and_then(|(name, index)| {
            let region = inspection.regions.iter().position(|region| region.name == *name)?;
            Some((region, *index))
        });
        let item = range.index_of(position)?;
        Some(Self {
            code,
            objects,
            selection: Selection { item, first_item_of_group: range.index_of(corner)?, subgroup, element },
            region_indices,
            write_counts,
            flow_tracker: FlowTracker::default(),
            phase_tracker: PhaseTracker::default(),
            row_lengths: RowLengths::new(range, inspection.regions.len()),
            lane_rows: LaneRows::new(inspection.subgroup.len()),
            variables: Variables::new(&code.variables),
            inspection,
            running: Item::default(),
            is_in_selected_group: false,
            written: Vec::new(),
            last_line: Line::PRELUDE,
            awaits_group: false,
        })
    }

    pub fn read(&mut self, event: Event) {
        match event {
            Event::GroupStarts { first_item } => {
                self.is_in_selected_group = first_item == self.selection.first_item_of_group;
            }
            Event::GroupGathers => self.group_gathers(),
            Event::Runs(item) => self.running = item,
            Event::Access(access) => self.access(&access),
            Event::Branch { site, holds } => self.fill_lane(site, None, holds.into()),
            Event::Variable { leaf, value } => self.variables.values[leaf] = value,
            Event::Moment { site } if self.running.index == self.selection.item => self.moment(site),
            Event::Moment { .. } => {}
            Event::Written(value) => self.written.push(value),
            Event::LocalWrite { object, index } => self.local_write(object, index),
        }
    }

    /// The selected item's group, and those that tell the length of a row.
    pub fn followed_groups(&self, range: &Range) -> Vec<u32> {
        let items = self.row_lengths.items().chain([self.selection.item]);
        items.filter_map(|item| Group::number_around(range, range.position_of(item)?)).collect()
    }

    /// The groups that may touch the selected element.
    pub fn visitors_of_element<'s>(&self, survey: &'s Survey) -> &'s [Visitors] {
        let Some((region, index)) = self.selection.element else { return &[] };
        let Some(object) = self.region_indices.iter().position(|&other| other == Some(region)) else { return &[] };
        let bytes = self.objects[object].element_bytes;
        if index < self.objects[object].length() { survey.visitors_of(object, index * bytes, bytes) } else { &[] }
    }

    /// If it has seen only some groups, `survey` tells of the writes of all.
    pub fn finish(self, survey: Option<&Survey>) -> Inspection {
        let mut inspection = self.inspection;
        for (object, &index) in self.region_indices.iter().enumerate() {
            let Some(index) = index else { continue };
            let region = &mut inspection.regions[index];
            let surveyed = survey.and_then(|survey| survey.writes_by_element(object));
            region.writes = surveyed.unwrap_or_else(|| self.write_counts[index].by_element());
            region.row_length = self.row_lengths.of_region(index).filter(|&length| length <= region.length);
        }
        if self.flow_tracker.is_full() {
            inspection.cut.push(List::Flows);
        }
        inspection.flows = self.flow_tracker.flows;
        inspection.rows = self.lane_rows.finish();
        inspection
    }

    fn group_gathers(&mut self) {
        if self.is_in_selected_group {
            self.flow_tracker.barriers_passed += 1;
            self.end_phase();
        }
        // A moment of the whole group also shows what the items after the selected one wrote.
        if self.awaits_group
            && let Some(moment) = self.inspection.moments.last_mut()
        {
            moment.local_writes = self.inspection.local_writes.len();
        }
        self.awaits_group = false;
    }

    fn end_phase(&mut self) {
        let phase = self.phase_tracker.end(self.inspection.by_item.len());
        if self.inspection.phases.len() <= MAX_MOMENTS {
            self.inspection.phases.push(phase);
        }
    }

    fn note_variables(&mut self, access: &Access, line: Line) {
        let variables = || self.variables.shown_at(access.operation.site, line, Stop::Line, &self.objects);
        if self.running.index == self.selection.item && self.inspection.by_item.len() < MAX_VISITS {
            self.phase_tracker.note_access(variables());
        }
        if access.operation.verb != Verb::Reads
            && self.is_in_selected_group
            && self.inspection.phases.len() <= MAX_MOMENTS
        {
            self.phase_tracker.at_first_write.get_or_insert_with(variables);
        }
    }

    fn access(&mut self, access: &Access) {
        let Some(region) = self.region_indices[access.operation.object] else { return };
        // Each group has local memory of its own, and only the selected group's is shown.
        if access.operation.space == Space::Local && !self.is_in_selected_group {
            return;
        }
        if access.operation.verb != Verb::Reads {
            self.write_counts[region].add(access);
        }
        let line = self.code.lines[access.operation.site];
        self.note_variables(access, line);
        let element_bytes = self.inspection.regions[region].element_bytes;
        for index in access.covered(element_bytes) {
            self.visit(Visit { item: self.running.global_id, region, index, line, verb: access.operation.verb });
        }
        self.fill_lane(access.operation.site, Some((region, access.operation.verb)), access.offset / element_bytes);
    }

    fn visit(&mut self, visit: Visit) {
        let Inspection { by_item, of_element, cut, .. } = &mut self.inspection;
        // The lanes of a vector come one by one, but make one visit.
        let comes_in_parts = self.write_counts[visit.region].has_several_parts_per_element();
        let mut add_to = |visits: &mut Vec<Visit>, list| {
            let is_further_part = comes_in_parts && visits.last() == Some(&visit);
            if !is_further_part && has_room(visits.len(), MAX_VISITS, list, cut) {
                visits.push(visit);
            }
        };
        if self.running.index == self.selection.item {
            add_to(by_item, List::ByItem);
        }
        if self.selection.element == Some((visit.region, visit.index)) {
            add_to(of_element, List::OfElement);
        }
        if self.is_in_selected_group {
            self.flow_tracker.note(self.running.local_index, visit);
        }
        self.row_lengths.note(self.running.index, visit);
    }

    fn local_write(&mut self, object: usize, index: u32) {
        let Inspection { local_writes, cut, .. } = &mut self.inspection;
        if self.is_in_selected_group
            && let Some(region) = self.region_indices[object]
            && has_room(local_writes.len(), MAX_LOCAL_WRITES, List::LocalWrites, cut)
        {
            let value = describe(&self.objects[object].element, &self.written, &self.objects);
            local_writes.push((region, index, value));
        }
        self.written.clear();
    }

    fn fill_lane(&mut self, site: Site, access: Option<(usize, Verb)>, value: u32) {
        let subgroup = self.running.local_index / MODELLED_SUBGROUP_WIDTH;
        if self.is_in_selected_group && subgroup == self.selection.subgroup {
            let lane = (self.running.local_index % MODELLED_SUBGROUP_WIDTH) as usize;
            self.lane_rows.note(lane, site, self.code.lines[site], access, value);
        }
    }

    fn moment(&mut self, site: Site) {
        let stop = match self.code.ops[site] {
            Op::Line { .. } => Stop::Line,
            Op::Barrier { .. } => Stop::Barrier,
            _ => Stop::End,
        };
        // The end has no line of its own.
        let line = if stop == Stop::End { self.last_line } else { self.code.lines[site] };
        self.last_line = line;
        // Lines leave room for barriers, and the end always fits.
        let limit = match stop {
            Stop::Line => MAX_MOMENTS / 2,
            Stop::Barrier => MAX_MOMENTS,
            Stop::End => MAX_MOMENTS + 1,
        };
        let Inspection { moments, local_writes, cut, .. } = &mut self.inspection;
        let fits = has_room(moments.len(), limit, List::Moments, cut);
        if fits {
            let variables = self.variables.shown_at(site, line, stop, &self.objects);
            moments.push(Moment { line, stop, variables, local_writes: local_writes.len() });
        }
        self.awaits_group = fits && stop != Stop::Line;
    }
}

impl Observer for Inspector<'_> {
    fn follows_group(&self) -> bool {
        self.is_in_selected_group
    }

    /// A phase goes by the variables of its first write, which any item of the group may make.
    fn follows_item(&self) -> bool {
        self.is_in_selected_group
    }

    fn wants_other_groups(&self) -> bool {
        !self.inspection.cut.contains(&List::OfElement)
    }

    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        self.read(event);
        ControlFlow::Continue(())
    }
}
