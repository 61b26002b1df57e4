//! The items of one group, and then the lanes that they take or leave idle.

use ndrange_cost::{Figure, short};
use ndrange_launch::volume;
use ndrange_protocol::{Sketch, StepSketches, Tone};
use ndrange_text::{Terms, counted};

use super::simulation::{Simulation, at_most};
use crate::sketch::pencil::Pencil;

const LANES_TOP: f64 = 3.0;
const MOST_ITEMS: usize = 1024;

pub fn draw(simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let profile = simulation.profile()?;
    let report = simulation.report();
    let Terms { item, group, subgroup, .. } = report.language.terms();
    let items = report.range.as_ref().map_or(0, |range| volume(range.group)) as usize;
    at_most(MOST_ITEMS, items, "items")?;
    let width = profile.model.width as usize;
    let subgroups = items.div_ceil(width);
    let lanes = subgroups * width;

    let panel = |is_answer: bool| {
        let caption = format!("one {group}: «local:{}»", counted(items as u64, item));
        let mut pencil = Pencil::for_rows(caption, lanes.max(1), LANES_TOP + 1.0);
        pencil.row(0.0, (0..items).map(|index| (Tone::Member, index.to_string())).collect());
        pencil.frame(Tone::Group, [0.0, 0.0, items as f64, 1.0]);
        for lane in 0..lanes {
            let is_taken = is_answer && lane < items;
            pencil.cell(if is_taken { Tone::Lane } else { Tone::Blank }, lane as f64, LANES_TOP);
            if is_taken {
                pencil.curve(Tone::Lane, [lane as f64 + 0.5, 0.0], [lane as f64 + 0.5, LANES_TOP]);
            }
        }
        for first in (0..lanes).step_by(width) {
            pencil.frame(Tone::Lane, [first as f64, LANES_TOP, width as f64, 1.0]);
        }
        vec![pencil.0]
    };
    let caption = format!("«subgroup:{} of {width} lanes»", counted(subgroups as u64, subgroup));
    let heading = format!("Each {item} needs a lane, and a {subgroup} never mixes two {group}s.");
    let question = Sketch { heading, panels: panel(false), caption: caption.clone() };
    let share = Figure::named("busyLanes / lanes").and_then(|figure| figure.of(&profile)).unwrap_or(0.0);
    let heading =
        format!("The {group} fills {items} of {lanes} lanes. Over the run, {} of all are busy.", short(share));
    Ok(StepSketches {
        question,
        answer: Sketch { heading, panels: panel(true), caption },
        line: None,
        sites: Vec::new(),
    })
}
