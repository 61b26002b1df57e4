//! A column for each work-item, and a row for each access and barrier. The answer joins writes to their readers.

use std::collections::BTreeSet;

use ndrange_findings::{Fault, Finding, JournalItem, Verb};
use ndrange_launch::Ids;
use ndrange_protocol::{Report, Sketch, StepSketches, Subject, Tone, buffers_of};
use ndrange_text::{Terms, point, quoted};

use super::access_table::{Action, Row, Table};
use super::simulation::{Simulation, Turn, at_most};
use crate::sketch::pencil::Pencil;

/// Of a larger launch, only the groups of the items in question are drawn.
const MOST_ITEMS_OF_ALL_GROUPS: u32 = 64;
const MOST_ITEMS: usize = 256;
const MOST_ROWS: usize = 14;
/// With more columns, an index has no room for its brackets.
const MOST_BRACKETED: usize = 16;
/// The elements that atomics meet at get boxes of their own, if they are no more than this.
const MOST_COUNTERS: usize = 4;
/// The question shows the accesses of so many items, as an example.
const EXAMPLES: usize = 2;
const PITCH: f64 = 1.25;
const ROOM_FOR_CURVES: f64 = 0.9;

struct Drawing<'a> {
    pencil: Pencil,
    is_answer: bool,
    /// The top of the next row.
    y: f64,
    earlier_writes: Vec<EarlierWrite<'a>>,
}

/// What one item wrote in an earlier launch.
struct EarlierWrite<'a> {
    /// The name that the buffer began with.
    buffer: String,
    indices: &'a BTreeSet<u32>,
    cell: [f64; 2],
}

fn name_of(turn: &Turn, row: &Row) -> String {
    let line = turn.report.headers.name(row.line);
    match row.action {
        Action::Access { region, verb } => {
            let verb = if verb == Verb::Updates { "updates" } else { verb.word() };
            format!("line {line} {verb} {}", turn.journal.regions[region].name)
        }
        Action::Test => format!("line {line}: test holds"),
        Action::Barrier => format!("line {line}: barrier"),
        Action::Bug => format!("line {line}: the bug"),
    }
}

fn indices_text(turn: &Turn, region: usize, indices: &BTreeSet<u32>) -> String {
    let region = &turn.journal.regions[region];
    let text = match (indices.first(), indices.last()) {
        // A variable that is no array has no index.
        _ if region.is_local && region.length == 1 => return String::new(),
        (Some(first), Some(last)) if first < last => format!("{first}…{last}"),
        (first, _) => first.map(u32::to_string).unwrap_or_default(),
    };
    if turn.journal.items.len() <= MOST_BRACKETED { format!("[{text}]") } else { text }
}

impl<'a> Drawing<'a> {
    fn cell(&self, turn: &Turn, row: &Row, item: usize) -> (Tone, String) {
        let indices =
            Some(&row.indices[item]).filter(|indices| !indices.is_empty() && (self.is_answer || item < EXAMPLES));
        let (tone, text) = match (row.action, indices) {
            (Action::Access { region, .. }, Some(indices)) => (Tone::Member, indices_text(turn, region, indices)),
            (Action::Barrier, Some(_)) => (Tone::Group, String::new()),
            (_, Some(_)) => (Tone::Item, "✓".into()),
            (_, None) => (Tone::Blank, String::new()),
        };
        if self.is_answer && row.wrong[item] {
            return (Tone::Wrong, if text.is_empty() { "✗".into() } else { text });
        }
        (tone, text)
    }

    fn add_launch(&mut self, table: &'a Table, name: String) {
        let turn = table.turn;
        let dim = turn.report.range.as_ref().map_or(1, |range| range.dim());
        let head =
            |item: &JournalItem| (if item.is_padding { Tone::Padding } else { Tone::Item }, point(&item.id[..dim]));
        let top = self.y;
        self.pencil.name_row(top, name);
        self.pencil.row(top, turn.journal.items.iter().map(head).collect());
        self.y += PITCH;
        let mut tops = Vec::new();
        for (number, row) in table.rows.iter().enumerate() {
            tops.push(self.y);
            if row.action == Action::Bug && !self.is_answer {
                continue;
            }
            self.pencil.name_row(self.y, name_of(turn, row));
            let cells = (0..turn.journal.items.len()).map(|item| self.cell(turn, row, item)).collect();
            self.pencil.row(self.y, cells);
            let starts_curves = table.links.iter().any(|link| link.ends.map(|(row, _)| row) == [number, number + 1]);
            self.y += if starts_curves && self.is_answer { PITCH + ROOM_FOR_CURVES } else { PITCH };
        }
        let mut left = 0.0;
        for group in turn.journal.groups() {
            self.pencil.frame(Tone::Group, [left, top, group.len() as f64, self.y - PITCH + 1.0 - top]);
            left += group.len() as f64;
        }
        if self.is_answer {
            for link in &table.links {
                let [from, to] = link.ends.map(|(row, item)| [item as f64 + 0.5, tops[row]]);
                self.pencil.curve(if link.is_race { Tone::Wrong } else { Tone::Good }, from, to);
            }
            self.join_launches(table, &tops);
        }
    }

    /// Joins this launch's reads to what earlier launches wrote, and keeps its own writes for later ones.
    fn join_launches(&mut self, table: &'a Table, tops: &[f64]) {
        let mut writes = Vec::new();
        for (row, &top) in table.rows.iter().zip(tops) {
            let Action::Access { region, verb } = row.action else { continue };
            let region = &table.turn.journal.regions[region];
            let (buffer, _) = table.turn.names_of(&region.name);
            for (item, indices) in row.items().filter(|_| !region.is_local) {
                let cell = [item as f64 + 0.5, top];
                if verb != Verb::Reads {
                    writes.push(EarlierWrite { buffer: buffer.clone(), indices, cell });
                    continue;
                }
                for write in &self.earlier_writes {
                    if write.buffer == buffer && !write.indices.is_disjoint(indices) {
                        self.pencil.curve(Tone::Good, write.cell, cell);
                    }
                }
            }
        }
        self.earlier_writes.extend(writes);
    }

    /// If the last row is of atomics on a few global elements, these follow it with what they end as.
    fn add_counters(&mut self, table: &Table) {
        let Some(row @ Row { action: Action::Access { region, verb: Verb::Updates }, .. }) = table.rows.last() else {
            return;
        };
        let name = &table.turn.journal.regions[*region].name;
        let buffer = buffers_of(&table.turn.report).into_iter().find(|buffer| buffer.name == *name);
        let mut elements = BTreeSet::<u32>::new();
        elements.extend(row.indices.iter().flatten());
        let Some(buffer) = buffer.filter(|_| elements.len() <= MOST_COUNTERS) else { return };
        let from = self.y - PITCH;
        let top = self.y + PITCH;
        let span = self.pencil.0.width / elements.len() as f64;
        let tone = if self.is_answer { Tone::Good } else { Tone::Unknown };
        for (place, &index) in elements.iter().enumerate() {
            let middle = (place as f64 + 0.5) * span;
            let value = if self.is_answer { buffer.after.element_text(index) } else { "?".into() };
            let area = [middle - 0.3 * span, top, 0.6 * span, 1.0];
            self.pencil.fill_with_text(tone, area, format!("{name}[{index}] ends as {value}"));
            for (item, _) in row.items().filter(|(_, indices)| self.is_answer && indices.contains(&index)) {
                self.pencil.curve(tone, [item as f64 + 0.5, from], [middle, top]);
            }
        }
        self.y = top + PITCH;
    }
}

/// The items whose groups are drawn, or none if all are.
fn wanted_items(report: &Report, selected: Ids) -> Vec<Ids> {
    if report.range.as_ref().is_some_and(|range| range.item_count() <= MOST_ITEMS_OF_ALL_GROUPS) {
        return Vec::new();
    }
    match report.run.findings.first() {
        Some(Finding { fault: Fault::Race(race), .. }) => vec![race.earlier.item, race.later.item],
        Some(finding) => finding.items.iter().take(1).copied().collect(),
        None => vec![selected],
    }
}

/// Those that were met in this launch and round.
fn findings_in<'a>(report: &'a Report, turn: &Turn) -> Vec<&'a Finding> {
    let is_here = |index: usize| {
        report
            .origin(index)
            .is_none_or(|origin| origin.launch == turn.launch && origin.round.unwrap_or(0) == turn.round)
    };
    report.run.findings.iter().enumerate().filter(|(index, _)| is_here(*index)).map(|(_, finding)| finding).collect()
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let turns = simulation.turns(&wanted_items(simulation.report(), simulation.item()))?;
    let report = simulation.report();
    let columns = turns.iter().map(|turn| turn.journal.items.len()).max().unwrap_or(0);
    at_most(MOST_ITEMS, columns, "items")?;
    let is_a_region =
        |name: &&String| turns.iter().flat_map(|turn| &turn.journal.regions).any(|region| region.name == **name);
    if let Some(name) = subject.buffers.iter().find(|name| !is_a_region(name)) {
        return Err(format!("The kernel has no buffer called {}.", quoted(name)));
    }
    let mut tables = Vec::new();
    for turn in &turns {
        tables.push(Table::new(subject, turn)?);
    }
    at_most(MOST_ROWS, tables.iter().map(|table| table.rows.len() + 1).sum(), "rows")?;
    for table in &mut tables {
        table.mark(&findings_in(report, table.turn));
    }

    let Terms { item, group, .. } = report.language.terms();
    let panel = |is_answer: bool| {
        let pencil = Pencil::for_rows("", columns.max(1), 1.0);
        let mut drawing = Drawing { pencil, is_answer, y: 0.0, earlier_writes: Vec::new() };
        for (number, table) in tables.iter().enumerate() {
            if number > 0 {
                drawing.pencil.fill(Tone::Group, [0.0, drawing.y, columns as f64, 1.0]);
                drawing.pencil.name_row(drawing.y, "the launch ends".into());
                drawing.y += PITCH;
            }
            let name = if turns.len() > 1 { format!("launch {}: {item}s", number + 1) } else { format!("{item}s") };
            drawing.add_launch(table, name);
        }
        if let Some(last) = tables.last() {
            drawing.add_counters(last);
        }
        drawing.pencil.0.height = drawing.y - PITCH + 1.0;
        vec![drawing.pencil.0]
    };
    let key = format!("Each column is one {item} of «group:its {group}». A number below it is an index.");
    let heading = format!("The first two {item}s are filled in. And the others?");
    let question = Sketch { heading, panels: panel(false), caption: key.clone() };
    let (heading, caption) = match report.run.findings.first() {
        Some(finding) => {
            let line = report.headers.name(finding.line);
            (format!("{}, on line {line}.", finding.fault.category().title()), report.explain(0))
        }
        None => ("The checks find nothing.".into(), key),
    };
    let answer = Sketch { heading, panels: panel(true), caption };
    Ok(StepSketches { question, answer, line: None, sites: Vec::new() })
}
