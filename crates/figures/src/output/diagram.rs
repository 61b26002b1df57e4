//! One group's memory from barrier to barrier, with arrows from what was read to what was written.
//!
//! The buffers that the group reads come first, then its local memory after each phase, then the buffers that it
//! writes. A phase is the time between two barriers.

use ndrange_findings::{Flow, Inspection, Moment, Spot, Stop};
use ndrange_launch::Ids;
use ndrange_protocol::Buffer;
use ndrange_text::sort_by;

use super::phases::{phase_ends, turn_counter};

const MOST_COLUMNS: usize = 256;
/// Of a long run, only so many phases around the present one are drawn.
const MOST_PHASES: u32 = 8;
/// More would hide each other, so only the selected item's are then drawn.
const MOST_ARROWS: usize = 700;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    pub rows: Vec<DiagramRow>,
    pub arrows: Vec<Arrow>,
    /// Whether some elements or arrows were left out.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiagramRow {
    pub name: String,
    /// When the memory held these values.
    pub time: String,
    pub cells: Vec<DiagramCell>,
    /// Whether the stepper has yet to come this far.
    pub is_ahead: bool,
    region: usize,
    stage: Stage,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiagramCell {
    pub index: u32,
    /// `?` if it has not been set.
    pub text: String,
    pub is_written: bool,
    /// Whether the selected item writes it in the present phase.
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrow {
    /// A row, and a cell within it.
    pub from: [usize; 2],
    pub to: [usize; 2],
    /// Whether it stands for a write of the selected item in the present phase.
    pub is_selected: bool,
    pub is_ahead: bool,
}

/// The time that a row shows, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Stage {
    Input,
    Phase(u32),
    Output,
}

struct Drawing<'a> {
    inspection: &'a Inspection,
    phase_ends: Vec<&'a Moment>,
    now: &'a Moment,
    present_phase: u32,
    selected: Ids,
    diagram: Diagram,
}

impl Diagram {
    /// As things stand at one of the inspection's moments, which are those of `item`.
    pub fn new(inspection: &Inspection, buffers: &[Buffer], item: Ids, moment: usize) -> Self {
        let Some(now) = inspection.moments.get(moment) else { return Self::default() };
        let ends_a_phase = |moment: &&Moment| moment.stop != Stop::Line;
        let phase_ends = phase_ends(inspection);
        let present_phase = inspection.moments[..moment].iter().filter(ends_a_phase).count() as u32;
        let phase_count = phase_ends.len() as u32;
        let first_phase = present_phase.saturating_sub(MOST_PHASES / 2).min(phase_count.saturating_sub(MOST_PHASES));
        let phases = first_phase..(first_phase + MOST_PHASES).min(phase_count);

        let mut drawing =
            Drawing { inspection, phase_ends, now, present_phase, selected: item, diagram: Self::default() };
        drawing.add_buffers(buffers, Stage::Input);
        for phase in phases.clone() {
            drawing.add_local_memory(phase);
        }
        drawing.add_buffers(buffers, Stage::Output);
        drawing.add_arrows(phases);
        drawing.diagram
    }
}

impl Drawing<'_> {
    /// Whether it is a write of the selected item in the present phase.
    fn is_selected(&self, flow: &Flow) -> bool {
        flow.item == self.selected && flow.write.barriers == self.present_phase
    }

    fn selected_item_writes(&self, region: usize, index: u32) -> bool {
        let mut flows = self.inspection.flows.iter();
        flows.any(|flow| flow.write.region == region && flow.write.index == index && self.is_selected(flow))
    }

    /// The barrier with which a phase starts. The first phase has none.
    fn start_of(&self, phase: u32) -> Option<&Moment> {
        Some(self.phase_ends[phase.checked_sub(1)? as usize])
    }

    /// The elements of a region that the group reads, for the input, or else writes. They are in rising order.
    fn touched_indices(&self, region: usize, stage: Stage) -> Vec<u32> {
        let mut indices = Vec::new();
        for flow in &self.inspection.flows {
            let spots = if stage == Stage::Input { &flow.reads[..] } else { std::slice::from_ref(&flow.write) };
            indices.extend(spots.iter().filter(|spot| spot.region == region).map(|spot| spot.index));
        }
        sort_by(&mut indices, Ord::cmp);
        indices.dedup();
        indices
    }

    fn add_buffers(&mut self, buffers: &[Buffer], stage: Stage) {
        let is_output = stage == Stage::Output;
        for (region, name) in self.inspection.regions.iter().map(|region| &region.name).enumerate() {
            let Some(buffer) = buffers.iter().find(|buffer| buffer.name == *name) else { continue };
            let indices = self.touched_indices(region, stage);
            if indices.is_empty() {
                continue;
            }
            self.diagram.is_partial |= indices.len() > MOST_COLUMNS;
            let values = if is_output { &buffer.after } else { &buffer.before };
            let mut cells = Vec::new();
            for index in indices.into_iter().take(MOST_COLUMNS) {
                let is_selected = is_output && self.selected_item_writes(region, index);
                cells.push(DiagramCell { index, text: values.element_text(index), is_written: is_output, is_selected });
            }
            let time = if is_output { "after the launch" } else { "before the launch" }.into();
            let is_ahead = is_output && self.now.stop != Stop::End;
            self.diagram.rows.push(DiagramRow { name: name.clone(), time, cells, is_ahead, region, stage });
        }
    }

    /// Adds a row for each array in local memory that is written in this phase.
    fn add_local_memory(&mut self, phase: u32) {
        let writes = &self.inspection.local_writes;
        let first_write = self.start_of(phase).map_or(0, |start| start.local_writes);
        let writes_in_phase = &writes[first_write..self.phase_ends[phase as usize].local_writes];
        for (region, array) in self.inspection.regions.iter().enumerate() {
            if !array.is_local || writes_in_phase.iter().all(|(written, ..)| *written != region) {
                continue;
            }
            self.diagram.is_partial |= array.length as usize > MOST_COLUMNS;
            self.diagram.rows.push(DiagramRow {
                name: array.name.clone(),
                time: self.name_of(phase),
                cells: self.local_cells(region, phase, first_write),
                is_ahead: phase > self.present_phase,
                region,
                stage: Stage::Phase(phase),
            });
        }
    }

    /// An array as it is at the end of a phase, or as it is now in the present one. `first_write` is the phase's first.
    fn local_cells(&self, region: usize, phase: u32, first_write: usize) -> Vec<DiagramCell> {
        let is_present = phase == self.present_phase;
        let mut cells = Vec::new();
        for index in (0..self.inspection.regions[region].length).take(MOST_COLUMNS) {
            let is_selected = is_present && self.selected_item_writes(region, index);
            cells.push(DiagramCell { index, text: "?".into(), is_written: false, is_selected });
        }
        let moment = if is_present { self.now } else { self.phase_ends[phase as usize] };
        let writes_so_far = &self.inspection.local_writes[..moment.local_writes];
        for (order, (written, index, text)) in writes_so_far.iter().enumerate() {
            if *written == region
                && let Some(cell) = cells.get_mut(*index as usize)
            {
                cell.text = text.clone();
                cell.is_written = order >= first_write;
            }
        }
        cells
    }

    /// A phase within a loop goes by the variable that counts the loop's turns.
    fn name_of(&self, phase: u32) -> String {
        match turn_counter(self.inspection, phase as usize) {
            Some((name, value)) => format!("{name} = {value}"),
            None if phase == 0 => "at first".into(),
            None => format!("after barrier {phase}"),
        }
    }

    /// The row and the cell for `spot`, in the last row above `below` whose stage `fits`.
    fn find(&self, spot: Spot, below: usize, fits: impl Fn(Stage) -> bool) -> Option<[usize; 2]> {
        let rows = &self.diagram.rows;
        let row = rows[..below].iter().rposition(|row| row.region == spot.region && fits(row.stage))?;
        let cell = rows[row].cells.binary_search_by_key(&spot.index, |cell| cell.index).ok()?;
        Some([row, cell])
    }

    fn add_arrows(&mut self, phases: std::ops::Range<u32>) {
        let mut arrows = Vec::new();
        for flow in self.inspection.flows.iter().filter(|flow| phases.contains(&flow.write.barriers)) {
            let phase = flow.write.barriers;
            let holds_write = |stage| stage == Stage::Output || stage == Stage::Phase(phase);
            let Some(to) = self.find(flow.write, self.diagram.rows.len(), holds_write) else { continue };
            let [written_row, _] = to;
            for &read in &flow.reads {
                if let Some(from) = self.find(read, written_row, |stage| stage <= Stage::Phase(read.barriers)) {
                    let is_ahead = phase > self.present_phase;
                    arrows.push(Arrow { from, to, is_selected: self.is_selected(flow), is_ahead });
                }
            }
        }
        if arrows.len() > MOST_ARROWS {
            self.diagram.is_partial = true;
            arrows.retain(|arrow| arrow.is_selected);
        }
        self.diagram.arrows = arrows;
    }
}
