//! The subgroups of one group, and then the way that each lane takes wherever the group's items disagree.
//! If they never do, it is the way that all of them take at one test.

use ndrange_findings::{Counter, ItemEvent, Journal, Profile};
use ndrange_protocol::{Sketch, StepSketches, Subject, Tone};
use ndrange_source::Line;
use ndrange_text::{Terms, counted, grouped};

use super::simulation::{Simulation, at_most, lacks};
use crate::sketch::pencil::Pencil;

const MOST_ROWS: usize = 16;
/// Of all tests together, also those at which the items agree.
const MOST_WAYS: usize = 1 << 22;
const PITCH: f64 = 1.3;

/// One time that the group comes to a branch.
pub(super) struct Test {
    pub line: Line,
    /// For each item, whether the test held. It is `None` for one that did not come to it.
    pub ways: Vec<Option<bool>>,
}

pub(super) fn is_split(ways: &[Option<bool>]) -> bool {
    ways.contains(&Some(true)) && ways.contains(&Some(false))
}

/// One branch in one phase. Items meet at it when they come to it equally often.
struct Branch {
    /// Its phase and its instruction.
    place: (u32, usize),
    /// For each item.
    visits: Vec<usize>,
    tests: Vec<Test>,
}

fn branches_of(subject: &Subject, journal: &Journal) -> Result<Vec<Branch>, String> {
    let items = journal.items.len();
    let mut branches = Vec::<Branch>::new();
    let mut ways = 0;
    for entry in journal.entries.iter().filter(|entry| subject.covers_line(entry.line)) {
        let ItemEvent::Branch { holds } = entry.event else { continue };
        let place = (entry.phase, entry.instruction);
        let position = branches.partition_point(|branch| branch.place < place);
        if branches.get(position).is_none_or(|branch| branch.place != place) {
            branches.insert(position, Branch { place, visits: vec![0; items], tests: Vec::new() });
        }
        let Branch { visits, tests, .. } = &mut branches[position];
        if visits[entry.item] == tests.len() {
            tests.push(Test { line: entry.line, ways: vec![None; items] });
            ways += items;
        }
        tests[visits[entry.item]].ways[entry.item] = Some(holds);
        visits[entry.item] += 1;
        if ways > MOST_WAYS {
            return Err("The kernel makes too many tests.".into());
        }
    }
    Ok(branches)
}

/// The tests in which the group's items disagree, or else one in which they agree.
pub(super) fn telling_tests(subject: &Subject, journal: &Journal, profile: &Profile) -> Result<Vec<Test>, String> {
    let branches = branches_of(subject, journal)?;
    if branches.iter().flat_map(|branch| &branch.tests).any(|test| is_split(&test.ways)) {
        return Ok(branches.into_iter().flat_map(|branch| branch.tests).filter(|test| is_split(&test.ways)).collect());
    }
    let diverges_elsewhere = |line: Line| {
        profile.sites.iter().any(|site| site.line == line && site.counters[Counter::DivergentBranches] > 0)
    };
    // A branch that the group comes to more than once is mostly the test of a loop.
    let best =
        branches.into_iter().min_by_key(|Branch { tests, .. }| (!diverges_elsewhere(tests[0].line), tests.len() > 1));
    Ok(best.into_iter().flat_map(|branch| branch.tests).take(1).collect())
}

pub fn draw(subject: &Subject, simulation: &mut dyn Simulation) -> Result<StepSketches, String> {
    let profile = simulation.profile()?;
    let journal = simulation.journal(&[simulation.item()])?;
    let report = simulation.report();
    let Terms { group, subgroup, .. } = report.language.terms();
    let width = profile.model.width as usize;
    let tests = telling_tests(subject, &journal, &profile)?;
    let subgroups = journal.items.len().div_ceil(width);
    let rows: Vec<(String, &[Option<bool>])> = match &tests[..] {
        [] => return Err(lacks(subject, "branch that the step's group comes to")),
        [only] if subgroups <= MOST_ROWS => {
            only.ways.chunks(width).enumerate().map(|(number, ways)| (format!("{subgroup} {number}"), ways)).collect()
        }
        _ => tests.iter().map(|test| (format!("line {}", report.headers.name(test.line)), &test.ways[..])).collect(),
    };
    at_most(MOST_ROWS, rows.len(), "rows")?;

    let panel = |is_answer: bool| {
        let columns = rows[0].1.len().next_multiple_of(width);
        let mut pencil = Pencil::for_rows("", columns, (rows.len() - 1) as f64 * PITCH + 1.0);
        for (number, (name, ways)) in rows.iter().enumerate() {
            let y = number as f64 * PITCH;
            pencil.name_row(y, name.clone());
            for (lane, way) in ways.iter().enumerate() {
                let tone = match way {
                    Some(true) if is_answer => Tone::Lane,
                    Some(false) if is_answer => Tone::Member,
                    _ => Tone::Blank,
                };
                pencil.cell(tone, lane as f64, y);
            }
            for (index, lanes) in ways.chunks(width).enumerate() {
                let tone = match (is_answer, is_split(lanes)) {
                    (false, _) => Tone::Lane,
                    (true, true) => Tone::Wrong,
                    (true, false) => Tone::Padding,
                };
                pencil.frame(tone, [(index * width) as f64, y, width as f64, 1.0]);
            }
        }
        vec![pencil.0]
    };
    let line = report.headers.name(tests[0].line);
    let split = tests.iter().flat_map(|test| test.ways.chunks(width)).filter(|lanes| is_split(lanes)).count() as u64;
    let lanes = format!("«subgroup:{} of {width} lanes»", counted(subgroups as u64, subgroup));
    let (heading, mut finding) = if tests.len() == 1 {
        let ending = if subgroups == 1 { "s" } else { "" };
        let finding = format!("On line {line}, {split} of {} diverge{ending}.", counted(subgroups as u64, subgroup));
        (format!("On line {line}, {lanes} come{ending} to the test."), finding)
    } else {
        let heading = format!("Each row is one test, to which {lanes} come.");
        (heading, format!("In these tests, a {subgroup} diverges {}.", counted(split, "time")))
    };
    let total = profile.totals[Counter::DivergentBranches];
    if total != split || profile.groups > 1 {
        finding += &format!(" That is in one {group}, and the whole run has {}.", grouped(total));
    }
    let question = Sketch { heading, panels: panel(false), caption: "Which way does each lane take?".into() };
    let caption = format!("The test «subgroup:holds» or «local:fails». A red border marks a {subgroup} that has both.");
    let answer = Sketch { heading: finding, panels: panel(true), caption };
    let mut sites = profile.sites;
    sites.retain(|site| site.access.is_none() && tests.iter().any(|test| test.line == site.line));
    Ok(StepSketches { question, answer, line: Some(tests[0].line), sites })
}
