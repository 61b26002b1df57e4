//! The items of one group, and then the lanes that they take or leave idle.

use ndrange_cost::{Figure, short};
use ndrange_findings::{Counter, Profile};
use ndrange_launch::volume;
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone};
use ndrange_text::{Terms, counted};

use super::branches::{Test, is_split, telling_tests};
use super::simulation::{Simulation, at_most};
use crate::sketch::pencil::Pencil;

const LANES_TOP: f64 = 3.0;
const MOST_ITEMS: usize = 1024;

/// The first test at which a subgroup of the step's group diverges.
fn first_divergence(subject: &Subject, simulation: &mut dyn Simulation, profile: &Profile) -> Option<Test> {
    let journal = simulation.journal(&[simulation.item()]).ok()?;
    let tests = telling_tests(subject, &journal, profile).ok()?;
    tests.into_iter().find(|test| test.ways.chunks(profile.model.width as usize).any(is_split))
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let profile = simulation.profile()?;
    let diverges = profile.totals[Counter::DivergentBranches] > 0;
    let divergence = if diverges { first_divergence(subject, simulation, &profile) } else { None };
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
        // The question has one subgroup, since it may be about their number.
        let lanes = if is_answer { lanes } else { width };
        for lane in 0..lanes {
            let is_taken = is_answer && lane < items;
            let tone = match &divergence {
                _ if !is_taken => Tone::Blank,
                Some(test) if test.ways.get(lane) != Some(&Some(true)) => Tone::Padding,
                _ => Tone::Lane,
            };
            pencil.cell(tone, lane as f64, LANES_TOP);
            if is_taken {
                pencil.curve(Tone::Lane, [lane as f64 + 0.5, 0.0], [lane as f64 + 0.5, LANES_TOP]);
            }
        }
        for first in (0..lanes).step_by(width) {
            pencil.frame(Tone::Lane, [first as f64, LANES_TOP, width as f64, 1.0]);
        }
        vec![pencil.0]
    };
    let question = Sketch {
        heading: format!("Each {item} needs a lane, and a {subgroup} never mixes two {group}s."),
        panels: panel(false),
        caption: format!("one {subgroup}: «subgroup:{width} lanes»"),
    };
    let mut heading = format!("The {group} takes {items} of {lanes} lanes");
    let mut caption = format!("«subgroup:{} of {width} lanes».", counted(subgroups as u64, subgroup));
    if let Some(Test { line, ways }) = &divergence {
        let holding = ways.iter().filter(|way| **way == Some(true)).count();
        heading += &format!(", but the test on line {} holds in only {holding}", report.headers.name(*line));
        caption += " «padding:The others» sit out what the test guards.";
    } else if diverges {
        heading += ", and branches leave lanes idle";
    }
    let share = Figure::named("busyLanes / lanes").and_then(|figure| figure.of(&profile)).unwrap_or(0.0);
    heading += &format!(". Over the run, {} of all are busy.", short(share));
    caption += &format!(
        " Over the run, a lane sits out an instruction {}.",
        counted(profile.totals[Counter::IdleLanes], "time")
    );
    let answer = Sketch { heading, panels: panel(true), caption };
    Ok(StepSketches { question, answer, line: divergence.map(|test| test.line), sites: Vec::new() })
}
