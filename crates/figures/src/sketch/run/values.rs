//! The buffers at the start, and then after each launch, with lines from what was read to what was written.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_findings::Verb;
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone, buffers_of, element_of};
use ndrange_text::quoted;
use ndrange_values::Values;

use super::simulation::{Simulation, Turn, at_most};
use crate::sketch::pencil::Pencil;

const MOST_ELEMENTS: usize = 64;
const MOST_ROWS: usize = 8;
/// Each write keeps a copy of all that its item has read.
const MOST_ACCESSES: usize = 10_000;
const PITCH: f64 = 2.0;

/// A row, and an index in it.
type Element = (usize, u32);

/// One buffer at one time.
struct Row {
    name: String,
    /// `None` at the start.
    time: Option<String>,
    values: Values,
    /// For each element that was written, those of earlier rows that had been read on the way to it.
    sources: BTreeMap<u32, BTreeSet<Element>>,
}

fn time_of(turn: &Turn, last: &Turn) -> String {
    match (last.round > 0, last.launch > 0) {
        (false, false) => "afterwards".into(),
        (false, true) => format!("after launch {}", turn.launch + 1),
        (true, false) => format!("after round {}", turn.round + 1),
        (true, true) => format!("round {}, launch {}", turn.round + 1, turn.launch + 1),
    }
}

/// A buffer gets a row for the start if that is ever read, and one for each launch that writes it.
fn rows_of(turns: &[Turn]) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    // The name that each row's buffer began with.
    let mut first_names = Vec::<String>::new();
    for turn in turns {
        let journal = &turn.journal;
        let buffers = buffers_of(&turn.report);
        let buffer_of = |region: usize| buffers.iter().find(|buffer| buffer.name == journal.regions[region].name);
        let mut read_by_item = vec![BTreeSet::<Element>::new(); journal.items.len()];
        // By region and index. A group writes its local memory before it reads it, so groups can share the entries.
        let mut written = vec![BTreeMap::<u32, BTreeSet<Element>>::new(); journal.regions.len()];
        for (entry, region, index, verb) in journal.accesses() {
            let read = &mut read_by_item[entry.item];
            if verb != Verb::Writes {
                if let Some(sources) = written[region].get(&index) {
                    read.extend(sources);
                } else if let Some(buffer) = buffer_of(region) {
                    let (name, _) = turn.names_of(&buffer.name);
                    let row = first_names.iter().rposition(|first| *first == name).unwrap_or(rows.len());
                    if row == rows.len() {
                        first_names.push(name.clone());
                        rows.push(Row { name, time: None, values: buffer.before.clone(), sources: BTreeMap::new() });
                    }
                    read.insert((row, index));
                }
            }
            if verb != Verb::Reads {
                written[region].insert(index, read.clone());
            }
        }
        for (region, sources) in written.into_iter().enumerate().filter(|(_, sources)| !sources.is_empty()) {
            let Some(buffer) = buffer_of(region) else { continue };
            let (first_name, name) = turn.names_of(&buffer.name);
            first_names.push(first_name);
            let time = Some(time_of(turn, &turns[turns.len() - 1]));
            rows.push(Row { name, time, values: buffer.after.clone(), sources });
        }
    }
    rows
}

/// The element, and all that went into it.
fn ancestry(rows: &[Row], element: Option<Element>) -> BTreeSet<Element> {
    let mut found = BTreeSet::new();
    let mut waiting = Vec::from_iter(element);
    while let Some((row, index)) = waiting.pop() {
        if found.insert((row, index)) {
            waiting.extend(rows[row].sources.get(&index).into_iter().flatten());
        }
    }
    found
}

fn has_an_item_each(turn: &Turn, row: &Row) -> bool {
    turn.journal.items.iter().map(|item| item.id).eq((0..row.values.element_count()).map(|index| [index, 0, 0]))
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let items = simulation.report().range.as_ref().map_or(0, |range| range.item_count());
    at_most(MOST_ELEMENTS, items as usize, "items")?;
    let turns = simulation.turns(&[])?;
    at_most(MOST_ACCESSES, turns.iter().map(|turn| turn.journal.accesses().count()).sum(), "accesses")?;
    let rows = rows_of(&turns);
    let first_groups = Vec::from_iter(turns.iter().take(1).flat_map(|turn| turn.journal.groups()));
    let shown = Vec::from_iter((0..rows.len()).filter(|&row| subject.covers_buffer(&rows[row].name)));
    let asked_name = subject.element.as_ref().map(|(name, _)| name);
    let is_missing = |name: &&String| shown.iter().all(|&row| rows[row].name != **name);
    if let Some(name) = subject.buffers.iter().chain(asked_name).find(is_missing) {
        return Err(format!("It has no row for {}, as that is not drawn or no launch touches it.", quoted(name)));
    }
    let Some(columns) = shown.iter().map(|&row| rows[row].values.element_count() as usize).max() else {
        return Err("The kernel touches no buffer.".into());
    };
    at_most(MOST_ROWS, shown.len(), "rows")?;
    at_most(MOST_ELEMENTS, columns, "elements in a row")?;
    let asked = subject
        .element
        .as_ref()
        .and_then(|(name, index)| Some((rows.iter().rposition(|row| row.name == *name)?, *index)));
    // A swap can leave the name with a buffer that the last launches never wrote.
    if let Some((row, index)) = asked
        && element_of(simulation.report(), &rows[row].name, index).map(|(value, _)| value)
            != Some(rows[row].values.element_text(index))
    {
        return Err("No row ends with the element that is asked about.".into());
    }
    let ancestry = ancestry(&rows, asked);

    let panel = |is_answer: bool| {
        let mut pencil = Pencil::for_rows("", columns, (shown.len() - 1) as f64 * PITCH + 1.0);
        for (place, &number) in shown.iter().enumerate() {
            let row = &rows[number];
            let y = place as f64 * PITCH;
            let cell = |index: u32| match row.values.element_text(index) {
                text if asked == Some((number, index)) => (Tone::Chosen, if is_answer { text } else { "?".into() }),
                text if is_answer && ancestry.contains(&(number, index)) => (Tone::Good, text),
                text if row.time.is_none() || (is_answer && row.sources.contains_key(&index)) => (Tone::Member, text),
                text => (Tone::Blank, if is_answer { text } else { String::new() }),
            };
            pencil.name_row(y, format!("{} {}", row.name, row.time.as_deref().unwrap_or("at first")));
            pencil.row(y, (0..row.values.element_count()).map(cell).collect());
            for (&index, sources) in row.sources.iter().filter(|_| is_answer) {
                let leads_to_answer = ancestry.contains(&(number, index));
                for &(source_row, source) in sources {
                    // Lines that would cross other rows are drawn only where they matter.
                    let Some(above) = shown.iter().position(|&other| other == source_row) else { continue };
                    if leads_to_answer || above + 1 == place {
                        let tone = if leads_to_answer { Tone::Chosen } else { Tone::Member };
                        pencil.curve(
                            tone,
                            [f64::from(source) + 0.5, above as f64 * PITCH],
                            [f64::from(index) + 0.5, y],
                        );
                    }
                }
            }
        }
        // Where each item of a line has one element of the first row, that shows how the groups share it out.
        if first_groups.len() > 1 && has_an_item_each(&turns[0], &rows[shown[0]]) {
            for group in &first_groups {
                pencil.frame(Tone::Group, [group[0].id[0].into(), 0.0, group.len() as f64, 1.0]);
            }
        }
        vec![pencil.0]
    };
    let [asking, telling] = match asked {
        Some((row, index)) => {
            let element = format!("«code:{}[{index}]»", rows[row].name);
            [
                format!("What does {element} hold at the end?"),
                format!("{element} ends as {}.", rows[row].values.element_text(index)),
            ]
        }
        None => ["What does the kernel make of these?".into(), "This is what the kernel made.".into()],
    };
    let has_lines = shown.iter().any(|&row| rows[row].sources.values().any(|sources| !sources.is_empty()));
    let caption = if has_lines { "Lines run from what was read to what was then written." } else { "" };
    let question = Sketch { heading: asking, panels: panel(false), caption: String::new() };
    let answer = Sketch { heading: telling, panels: panel(true), caption: caption.into() };
    Ok(StepSketches { question, answer, line: None, sites: Vec::new() })
}
