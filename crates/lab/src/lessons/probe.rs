//! Reads the answer to a step's question off what ran.

use ndrange_launch::{Ids, product};
use ndrange_measure::{Comparison, Report, Way};
use ndrange_text::{grouped, joined, point, shape};
use ndrange_trace::{Trace, Truth};

use crate::experiment::{Status, Verdict};
use crate::explain::item::{functions, local_size_truth};
use crate::schedule::Schedule;

pub struct Evidence<'a> {
    pub verdict: &'a Verdict,
    /// What ran, and the selected item.
    pub run: Option<(&'a Trace, Ids)>,
    pub schedule: Option<&'a Schedule>,
    pub report: Option<&'a Report>,
    /// The kind of the first finding of a checked kernel; empty if there is none.
    pub finding: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: String,
    pub truth: Truth,
    /// False if a measurement could not tell, so that no prediction is wrong.
    pub conclusive: bool,
}

/// `None` if the evidence holds no answer, as when the launch was refused.
pub fn answer(probe: &str, evidence: &Evidence) -> Option<Answer> {
    let (value, truth) = match evidence.report {
        Some(report) => return measured(probe, report),
        None if probe == "first finding" => (finding(evidence.finding?).into(), Truth::Modelled),
        None if probe == "verdict" => (verdict(evidence.verdict)?, Truth::Computed),
        None => {
            of_schedule(probe, evidence).or_else(|| of_launch(probe, evidence)).or_else(|| of_run(probe, evidence))?
        }
    };
    Some(Answer { value, truth, conclusive: true })
}

fn verdict(verdict: &Verdict) -> Option<String> {
    let mut numbers: Vec<_> = verdict.problems.iter().filter_map(|problem| problem.number).map(i32::abs).collect();
    numbers.sort_unstable();
    numbers.dedup();
    match verdict.status {
        Status::Invalid => Some(joined(numbers.iter().map(|number| format!("−{number}")), " and ")),
        _ => verdict.plan.as_ref().map(|_| "It is valid".into()),
    }
}

fn finding(kind: &str) -> &'static str {
    match kind {
        "" => "Nothing",
        "out-of-bounds" => "An access out of bounds",
        "race" | "same-value-race" => "A race",
        "barrier-divergence" => "A barrier that some miss",
        _ => "Another bug",
    }
}

fn of_schedule(probe: &str, evidence: &Evidence) -> Option<(String, Truth)> {
    let schedule = evidence.schedule?;
    let count = match probe {
        "waves" => schedule.wave_count(),
        "busy units in the last wave" => schedule.last_wave_groups(),
        _ => return None,
    };
    Some((grouped(count), Truth::Modelled))
}

fn of_launch(probe: &str, evidence: &Evidence) -> Option<(String, Truth)> {
    let plan = evidence.verdict.plan.as_ref()?;
    let (dim, chosen) = (plan.dim(), local_size_truth(plan));
    Some(match probe {
        "items" => (grouped(plan.item_count()), Truth::Computed),
        "padding" => (grouped(plan.item_count() - product(plan.launch().global)), Truth::Computed),
        "items per x" => (grouped(plan.item_count().checked_div(plan.extent()[0].into())?), Truth::Computed),
        "global size" => (shape(&plan.extent()[..dim]), Truth::Computed),
        "local size" => (shape(&plan.local()[..dim]), chosen),
        "groups" => (shape(&plan.groups()[..dim]), chosen),
        _ => return None,
    })
}

/// Besides its own probes, any row of the selected item's table: `get_local_id(0)`, `get_local_id(d)`.
fn of_run(probe: &str, evidence: &Evidence) -> Option<(String, Truth)> {
    let (trace, position) = evidence.run?;
    if probe == "idle lanes" {
        return Some((grouped(trace.idle_lanes()), trace.subgroup_truth()));
    }
    let (name, argument) = probe.strip_suffix(')')?.split_once('(')?;
    let row = functions(trace, position).into_iter().find(|row| row.opencl.split('(').next() == Some(name))?;
    let value = match argument {
        "d" => point(row.values.get(..trace.range.dim())?),
        _ => row.values.get(argument.parse().unwrap_or(0))?.to_string(),
    };
    Some((value, row.truth))
}

fn measured(probe: &str, report: &Report) -> Option<Answer> {
    if !report.is_finished() {
        return None;
    }
    let value = match probe {
        "shape of the curve" => report.period().map(|_| "In steps").ok_or("No clear staircase"),
        "null against pad" => match report.compare_ways(Way::Null, Way::Guarded) {
            Some(Comparison::Ratio(ratio)) => Ok(if ratio > 1.0 { "Pad and guard" } else { "NULL" }),
            Some(Comparison::TooClose) => Err("Too close to call"),
            None => Err("Too slow to time"),
        },
        _ => return None,
    };
    let (Ok(text) | Err(text)) = value;
    Some(Answer { value: text.into(), truth: Truth::Recorded, conclusive: value.is_ok() })
}
