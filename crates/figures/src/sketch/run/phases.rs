//! An array in local memory, and then what one group makes of it from barrier to barrier.

use ndrange_findings::{ItemEvent, Verb};
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone};
use ndrange_text::{Terms, counted, grouped};

use super::simulation::{Simulation, at_most, lacks};
use crate::sketch::pencil::Pencil;

const MOST_ROWS: usize = 12;
const MOST_COLUMNS: usize = 1024;
const PITCH: f64 = 2.0;

/// For each element that is written in one phase, those that its writer had just read.
type Writes = Vec<Option<Vec<u32>>>;

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let id = simulation.item();
    let journal = simulation.journal(&[id])?;
    let is_meant =
        |region: usize| journal.regions[region].is_local && subject.covers_buffer(&journal.regions[region].name);
    let Some((_, array, ..)) = journal.accesses().find(|&(_, region, _, verb)| verb != Verb::Reads && is_meant(region))
    else {
        return Err(lacks(subject, "write of local memory"));
    };
    let name = &journal.regions[array].name;
    let length = journal.regions[array].length;
    at_most(MOST_COLUMNS, length as usize, "elements")?;
    let mut phases = Vec::<(u32, Writes)>::new();
    let mut reads = vec![Vec::new(); journal.items.len()];
    for (entry, _, index, verb) in journal.accesses().filter(|&(_, region, ..)| region == array) {
        if verb != Verb::Writes {
            reads[entry.item].push(index);
        }
        if verb == Verb::Reads {
            continue;
        }
        if phases.last().is_none_or(|(phase, _)| *phase != entry.phase) {
            if phases.len() == MOST_ROWS {
                return Err(format!("It would have more than {MOST_ROWS} rows."));
            }
            phases.push((entry.phase, vec![None; length as usize]));
        }
        if let Some(sources) = phases.last_mut().and_then(|(_, writes)| writes.get_mut(index as usize)) {
            sources.get_or_insert_default().append(&mut reads[entry.item]);
        }
    }

    // The question has the first row and the last, and keeps to itself how many lie between.
    let panel = |is_answer: bool| {
        let last = phases.len() - 1;
        let last_top = if is_answer { last as f64 * PITCH } else { 3.0 * PITCH };
        let mut pencil = Pencil::for_rows("", length as usize, last_top + 1.0);
        for (number, (phase, writes)) in phases.iter().enumerate() {
            let (y, row_name) = match number {
                0 if *phase == 0 => (0.0, "at first".into()),
                _ if is_answer => (number as f64 * PITCH, format!("after barrier {phase}")),
                _ if number == last => (last_top, "at last".into()),
                _ => continue,
            };
            pencil.name_row(y, row_name);
            for (index, sources) in (0..length).zip(writes) {
                pencil.cell(if sources.is_some() { Tone::Good } else { Tone::Blank }, index.into(), y);
                for &source in sources.iter().flatten().filter(|_| is_answer && number > 0) {
                    pencil.curve(Tone::Good, [f64::from(source) + 0.5, y - PITCH], [f64::from(index) + 0.5, y]);
                }
            }
        }
        if !is_answer {
            pencil.fill_with_text(Tone::Unknown, [0.0, 1.5, length.into(), last_top - 2.0], "How many rounds?".into());
        }
        vec![pencil.0]
    };
    let Terms { item, group, .. } = simulation.report().language.terms();
    let of_item = journal.entries.iter().filter(|entry| journal.items[entry.item].id == id);
    let barriers = Vec::from_iter(of_item.filter(|entry| entry.event == ItemEvent::Barrier));
    let question = Sketch {
        heading: format!("One {group} works on the {} elements of «code:{name}».", grouped(length)),
        panels: panel(false),
        caption: "«local:The elements that are written» are coloured.".into(),
    };
    let answer = Sketch {
        heading: format!("Each {item} passes {}.", counted(barriers.len() as u64, "barrier")),
        panels: panel(true),
        caption: format!("Each row is «code:{name}». Lines run from what was read to «local:what was written»."),
    };
    Ok(StepSketches { question, answer, line: barriers.last().map(|entry| entry.line), sites: Vec::new() })
}
