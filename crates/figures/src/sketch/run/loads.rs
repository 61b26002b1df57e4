//! The element that one item writes, and then all that it loads from global memory for that.

use std::collections::BTreeSet;

use ndrange_findings::Verb;
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone, buffers_of};
use ndrange_text::{Terms, capitalised, counted, grouped, joined, point};

use super::simulation::{Simulation, at_most, lacks};
use crate::sketch::blocks::Block;

const MOST_BUFFERS: usize = 6;

/// How one buffer is used. The sets hold indices.
#[derive(Default)]
struct Use {
    loads_of_item: u64,
    loaded_by_item: BTreeSet<u32>,
    loaded_by_group: BTreeSet<u32>,
    written_by_item: BTreeSet<u32>,
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let id = simulation.item();
    let journal = simulation.journal(&[id])?;
    let report = simulation.report();
    let buffers = buffers_of(report);
    let mut uses = Vec::from_iter(buffers.iter().map(|buffer| (buffer, Use::default())));
    let mut line = None;
    for (entry, region, index, verb) in journal.accesses() {
        let name = &journal.regions[region].name;
        let Some((_, used)) = uses.iter_mut().find(|(buffer, _)| buffer.name == *name) else { continue };
        let is_of_item = journal.items[entry.item].id == id;
        if verb == Verb::Reads && subject.covers_buffer(name) && subject.covers_line(entry.line) {
            used.loaded_by_group.insert(index);
            if is_of_item {
                line.get_or_insert(entry.line);
                used.loads_of_item += 1;
                used.loaded_by_item.insert(index);
            }
        } else if verb != Verb::Reads && is_of_item {
            used.written_by_item.insert(index);
        }
    }
    uses.retain(|(_, used)| !used.loaded_by_group.is_empty() || !used.written_by_item.is_empty());
    let loads = Vec::from_iter(uses.iter().map(|(_, used)| used.loads_of_item).filter(|&loads| loads > 0));
    if loads.is_empty() {
        return Err(lacks(subject, "read of global memory by the step's item"));
    }
    at_most(MOST_BUFFERS, uses.len(), "buffers")?;

    let panels = |is_answer: bool| {
        let mut panels = Vec::new();
        for (buffer, used) in &uses {
            let columns = buffer.columns(None);
            let rows = buffer.after.element_count().div_ceil(columns);
            let role = match used.loads_of_item {
                0 if !used.written_by_item.is_empty() => "written".into(),
                loads if is_answer => counted(loads, "load"),
                _ => "? loads".into(),
            };
            let block = Block::new([columns.into(), rows.into(), 1], 2);
            let mut pencil = block.draw(format!("«code:{}»: {role}", buffer.name), &|_| Tone::Blank);
            let area = |index: &u32| [f64::from(index % columns), f64::from(index / columns), 1.0, 1.0];
            for index in used.loaded_by_group.iter().filter(|_| is_answer) {
                pencil.fill(Tone::Member, area(index));
            }
            for index in used.loaded_by_item.iter().filter(|_| is_answer).chain(&used.written_by_item) {
                pencil.fill(Tone::Chosen, area(index));
                pencil.frame(Tone::Chosen, area(index));
            }
            panels.push(pencil.0);
        }
        panels
    };
    let Terms { item, group, .. } = report.language.terms();
    let name = format!("{item} «global:{}»", point(&id[..report.range.as_ref().map_or(1, |range| range.dim())]));
    let heading = format!("Which elements does {name} load from global memory?");
    let question = Sketch { heading, panels: panels(false), caption: "It writes what is marked.".into() };
    let sum = if loads.len() > 1 { joined(loads.iter().copied().map(grouped), " + ") + " = " } else { String::new() };
    let answer = Sketch {
        heading: format!("{} makes {sum}{}.", capitalised(&name), counted(loads.iter().sum::<u64>(), "global load")),
        panels: panels(true),
        caption: format!("Its own elements are marked, and «local:all that its {group} loads» is tinted."),
    };
    Ok(StepSketches { question, answer, line, sites: Vec::new() })
}
