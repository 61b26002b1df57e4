//! The groups of a launch, and then how many atomics each sends to its local memory and to each global element.

use ndrange_findings::{SiteAccess, Verb};
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone};
use ndrange_text::{Terms, counted, grouped};

use super::simulation::{Simulation, at_most, lacks};
use crate::sketch::pencil::Pencil;

const COLUMNS: usize = 32;
const MOST_GROUPS: usize = 16;
/// From one row's top to the next one's.
const PITCH: f64 = 3.0;

/// An element of global memory that atomics go to.
struct Element {
    /// Its region and its index.
    place: (usize, u32),
    /// How many each group sends.
    atomics: Vec<u64>,
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let journal = simulation.journal(&[])?;
    let groups = Vec::from_iter(journal.groups());
    at_most(MOST_GROUPS, groups.len(), "groups")?;
    let mut local_atomics = vec![0_u64; groups.len()];
    let mut elements = Vec::<Element>::new();
    for (entry, region, index, verb) in journal.accesses() {
        if verb != Verb::Updates
            || !subject.covers_buffer(&journal.regions[region].name)
            || !subject.covers_line(entry.line)
        {
            continue;
        }
        let group = journal.items[entry.item].group;
        if journal.regions[region].is_local {
            local_atomics[group] += 1;
        } else {
            let place = (region, index);
            let position = elements.partition_point(|element| element.place < place);
            if elements.get(position).is_none_or(|element| element.place != place) {
                if elements.len() == COLUMNS {
                    return Err(format!("The atomics go to more than {COLUMNS} elements."));
                }
                elements.insert(position, Element { place, atomics: vec![0; groups.len()] });
            }
            elements[position].atomics[group] += 1;
        }
    }
    let local_total: u64 = local_atomics.iter().sum();
    let global_total: u64 = elements.iter().flat_map(|element| &element.atomics).sum();
    if local_total + global_total == 0 {
        return Err(lacks(subject, "atomic"));
    }

    let Terms { item, group: group_noun, local_memory, .. } = simulation.report().language.terms();
    let last_group_row = if local_total > 0 { PITCH } else { 0.0 };
    let global_row = last_group_row + PITCH;
    let group_span = COLUMNS as f64 / groups.len() as f64;
    let element_span = COLUMNS as f64 / elements.len().max(1) as f64;
    let panel = |is_answer: bool| {
        let mut pencil = Pencil::for_rows("", COLUMNS, global_row + 2.0);
        let count = |count: u64| if is_answer { (Tone::Good, grouped(count)) } else { (Tone::Unknown, "?".into()) };
        pencil.name_row(0.0, counted(groups.len() as u64, group_noun));
        for (number, items) in groups.iter().enumerate() {
            let left = number as f64 * group_span;
            let middle = left + group_span / 2.0;
            pencil.fill_with_text(Tone::Group, [left, 0.0, group_span, 1.0], counted(items.len() as u64, item));
            if local_total > 0 {
                let (tone, text) = count(local_atomics[number]);
                pencil.fill_with_text(tone, [left + group_span / 4.0, PITCH, group_span / 2.0, 1.0], text);
                pencil.curve(tone, [middle, 0.0], [middle, PITCH]);
            }
        }
        if local_total > 0 {
            pencil.name_row(PITCH, (*local_memory).into());
        }
        pencil.name_row(global_row, "global memory".into());
        for (number, Element { place: (region, index), atomics }) in elements.iter().enumerate() {
            let left = number as f64 * element_span;
            let (tone, text) = count(atomics.iter().sum());
            let tone = if is_answer { Tone::Fair } else { tone };
            let name = format!("{}[{index}]", journal.regions[*region].name);
            let letters = name.chars().count();
            pencil.text(Tone::Blank, [left, global_row + 1.0, element_span, 1.0], name, letters);
            pencil.fill_with_text(tone, [left, global_row, element_span, 1.0], text);
            for sender in (0..atomics.len()).filter(|&group| is_answer && atomics[group] > 0) {
                let from = [(sender as f64 + 0.5) * group_span, last_group_row];
                pencil.curve(tone, from, [left + element_span / 2.0, global_row]);
            }
        }
        vec![pencil.0]
    };
    let caption = String::from("The numbers in memory count atomics.");
    let question =
        Sketch { heading: "Where do the atomics go?".into(), panels: panel(false), caption: caption.clone() };
    let local = if local_total > 0 { format!(", and {local_memory} {}", grouped(local_total)) } else { String::new() };
    let heading = format!("Global memory gets {}{local}.", counted(global_total, "atomic"));
    let answer = Sketch { heading, panels: panel(true), caption };

    let is_meant = |access: &SiteAccess| access.verb == Verb::Updates && subject.covers_buffer(&access.buffer);
    let mut sites = simulation.profile()?.sites;
    sites.retain(|site| subject.covers_line(site.line) && site.access.as_ref().is_some_and(is_meant));
    if global_total > 0 {
        sites.retain(|site| site.access.as_ref().is_some_and(|access| !access.is_local));
    }
    Ok(StepSketches { question, answer, line: sites.first().map(|site| site.line), sites })
}
