//! One group's memory from barrier to barrier, with arrows from what was read to what was written.
//!
//! The buffers that the group reads come first, then its local memory after each phase, then the buffers that it
//! writes. A phase is the time between two barriers.

use ndrange_findings::{Inspection, Moment, Spot, Stop};
use ndrange_launch::Ids;
use ndrange_protocol::Buffer;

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
    pub is_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrow {
    /// A row, and a cell within it.
    pub from: [usize; 2],
    pub to: [usize; 2],
    pub is_own: bool,
    pub is_ahead: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Stage {
    Input,
    Phase(u32),
    Output,
}

struct Drawing<'a> {
    inspection: &'a Inspection,
    /// The moments at which the whole group gathers. Each ends a phase.
    gathers: Vec<&'a Moment>,
    now: &'a Moment,
    phase: u32,
    item: Ids,
    diagram: Diagram,
}

impl Diagram {
    /// As things stand at one of the inspection's moments, which are those of `item`.
    pub fn new(inspection: &Inspection, buffers: &[Buffer], item: Ids, moment: usize) -> Self {
        let Some(now) = inspection.moments.get(moment) else { return Self::default() };
        let gathers_in = |end: usize| inspection.moments[..end].iter().filter(|moment| moment.stop != Stop::Line);
        let gathers = gathers_in(inspection.moments.len()).collect();
        let phase = gathers_in(moment).count() as u32;
        let mut drawing = Drawing { inspection, gathers, now, phase, item, diagram: Self::default() };
        let first =
            phase.saturating_sub(MOST_PHASES / 2).min((drawing.gathers.len() as u32).saturating_sub(MOST_PHASES));
        let phases = first..(first + MOST_PHASES).min(drawing.gathers.len() as u32);
        drawing.add_buffers(buffers, Stage::Input);
        phases.clone().for_each(|phase| drawing.add_local_memory(phase));
        drawing.add_buffers(buffers, Stage::Output);
        drawing.add_arrows(phases);
        drawing.diagram
    }
}

impl Drawing<'_> {
    fn writes(&self, region: usize, index: u32, phase: Option<u32>) -> (bool, bool) {
        let mut found = (false, false);
        for flow in self.inspection.flows.iter().filter(|flow| (flow.write.region, flow.write.index) == (region, index))
        {
            if phase.is_none_or(|phase| phase == flow.write.barriers) {
                found = (true, found.1 || (flow.item == self.item && flow.write.barriers == self.phase));
            }
        }
        found
    }

    fn add_buffers(&mut self, buffers: &[Buffer], stage: Stage) {
        let flows = &self.inspection.flows;
        for (region, name) in self.inspection.regions.iter().map(|region| &region.name).enumerate() {
            let Some(buffer) = buffers.iter().find(|buffer| buffer.name == *name) else { continue };
            let is_input = stage == Stage::Input;
            let spots = flows
                .iter()
                .flat_map(|flow| if is_input { &flow.reads[..] } else { std::slice::from_ref(&flow.write) });
            let mut indices = Vec::from_iter(spots.filter(|spot| spot.region == region).map(|spot| spot.index));
            indices.sort_unstable();
            indices.dedup();
            self.diagram.is_partial |= indices.len() > MOST_COLUMNS;
            let cell = |&index: &u32| {
                let (is_written, is_own) = if is_input { (false, false) } else { self.writes(region, index, None) };
                let text = if is_input { &buffer.before } else { &buffer.after }.element_text(index);
                DiagramCell { index, text, is_written, is_own }
            };
            let cells = Vec::from_iter(indices.iter().take(MOST_COLUMNS).map(cell));
            if !cells.is_empty() {
                let time = if is_input { "before the launch" } else { "after the launch" }.into();
                let is_ahead = !is_input && self.now.stop != Stop::End;
                self.diagram.rows.push(DiagramRow { name: name.clone(), time, cells, is_ahead, region, stage });
            }
        }
    }

    fn add_local_memory(&mut self, phase: u32) {
        let seen = |moment: &Moment| moment.local_writes;
        let start = phase.checked_sub(1).map_or(0, |before| seen(self.gathers[before as usize]));
        let whole = seen(self.gathers[phase as usize]);
        let end = if phase == self.phase { seen(self.now) } else { whole };
        let local_writes = &self.inspection.local_writes;
        for (region, found) in self.inspection.regions.iter().enumerate().filter(|(_, region)| region.is_local) {
            if !local_writes[start..whole].iter().any(|write| write.0 == region) {
                continue;
            }
            self.diagram.is_partial |= found.length as usize > MOST_COLUMNS;
            let unset = |index| DiagramCell { index, text: "?".into(), is_written: false, is_own: false };
            let mut cells = Vec::from_iter((0..found.length).take(MOST_COLUMNS).map(unset));
            for (order, (_, index, text)) in
                local_writes[..end].iter().enumerate().filter(|(_, write)| write.0 == region)
            {
                if let Some(cell) = cells.get_mut(*index as usize) {
                    cell.text = text.clone();
                    cell.is_written = order >= start;
                }
            }
            for cell in &mut cells {
                cell.is_own = phase == self.phase && self.writes(region, cell.index, Some(phase)).1;
            }
            let name = found.name.clone();
            let time = self.name_of(phase);
            let is_ahead = phase > self.phase;
            self.diagram.rows.push(DiagramRow { name, time, cells, is_ahead, region, stage: Stage::Phase(phase) });
        }
    }

    /// A phase within a loop goes by the variable that counts the loop's turns.
    fn name_of(&self, phase: u32) -> String {
        let Some(start) = phase.checked_sub(1).map(|before| self.gathers[before as usize]) else {
            return "at first".into();
        };
        let same_barrier = self.gathers.iter().filter(|other| other.line == start.line && other.stop == Stop::Barrier);
        let changes =
            |variable: &&(String, String)| same_barrier.clone().any(|other| !other.variables.contains(variable));
        match start.variables.iter().rfind(changes) {
            Some((name, value)) => format!("{name} = {value}"),
            None => format!("after barrier {phase}"),
        }
    }

    /// The cell for `spot` in the last row above `below` that `fits`.
    fn find(&self, spot: Spot, below: usize, fits: impl Fn(Stage) -> bool) -> Option<[usize; 2]> {
        let row = self.diagram.rows[..below].iter().rposition(|row| row.region == spot.region && fits(row.stage))?;
        Some([row, self.diagram.rows[row].cells.binary_search_by_key(&spot.index, |cell| cell.index).ok()?])
    }

    fn add_arrows(&mut self, phases: std::ops::Range<u32>) {
        let mut arrows = Vec::new();
        for flow in self.inspection.flows.iter().filter(|flow| phases.contains(&flow.write.barriers)) {
            let phase = flow.write.barriers;
            let holds_write = |stage| stage == Stage::Output || stage == Stage::Phase(phase);
            let Some(to) = self.find(flow.write, self.diagram.rows.len(), holds_write) else { continue };
            let sources = flow
                .reads
                .iter()
                .filter_map(|&read| self.find(read, to[0], |stage| stage <= Stage::Phase(read.barriers)));
            let is_own = flow.item == self.item && phase == self.phase;
            let is_ahead = phase > self.phase;
            arrows.extend(sources.map(|from| Arrow { from, to, is_own, is_ahead }));
        }
        if arrows.len() > MOST_ARROWS {
            self.diagram.is_partial = true;
            arrows.retain(|arrow| arrow.is_own);
        }
        self.diagram.arrows = arrows;
    }
}
