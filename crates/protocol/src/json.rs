//! The parts of a result as JSON, as scripts and the command line give them. `docs/links-and-scripts.md` describes them.

use ndrange_experiment::Problem;
use ndrange_findings::{Counters, Finding, Profile};
use ndrange_launch::{Enqueue, Plan};
use ndrange_source::{Headers, Line, NamedLine};
use serde_json::{Value, json};

use crate::report::Report;

/// Adds a line, with its `file` if that is a header.
fn placed(mut entry: Value, line: Option<Line>, headers: &Headers) -> Value {
    if let Some(NamedLine { header, number }) = line.map(|line| headers.name(line)) {
        entry["line"] = number.into();
        if let Some(file) = header {
            entry["file"] = file.into();
        }
    }
    entry
}

fn remark(code: &str, message: &str, line: Option<Line>, headers: &Headers) -> Value {
    placed(json!({ "code": code, "message": message }), line, headers)
}

pub fn error(problem: &Problem, headers: &Headers) -> Value {
    remark(problem.code.name(), &problem.message, problem.line, headers)
}

pub fn errors(problems: &[Problem], headers: &Headers) -> Value {
    problems.iter().map(|problem| error(problem, headers)).collect()
}

pub fn enqueues(plan: Option<&Plan>) -> Value {
    let Some(plan) = plan else { return json!([]) };
    let entry = |enqueue: &Enqueue| {
        let Enqueue { global, local, offset } = enqueue;
        json!({ "dim": plan.dim(), "global": global, "local": local, "offset": offset, "groups": enqueue.groups() })
    };
    plan.enqueues().iter().map(entry).collect()
}

pub fn notes(report: &Report) -> Value {
    report
        .notes
        .iter()
        .map(|note| remark(note.code(), &report.explain_note(note), note.line, &report.headers))
        .collect()
}

pub fn findings(report: &Report) -> Value {
    // An unchecked or unfinished run that met no fault is not a clean bill.
    if (report.unchecked.is_some() || !report.has_run()) && report.run.findings.is_empty() {
        return Value::Null;
    }
    let entry = |(number, Finding { line, fault, count, items }): (usize, &Finding)| {
        let mut entry =
            json!({ "kind": fault.kind(), "message": report.explain(number), "count": count, "items": items });
        if let Some(origin) = report.origin(number) {
            entry["launch"] = origin.launch.into();
        }
        if let Some((buffer, index)) = fault.element() {
            entry["buffer"] = buffer.into();
            entry["index"] = index.into();
        }
        placed(entry, Some(*line), &report.headers)
    };
    report.run.findings.iter().enumerate().map(entry).collect()
}

pub fn counters(counters: &Counters) -> Value {
    counters.named().collect()
}

pub fn profile(profile: &Profile, headers: &Headers) -> Value {
    let lines: Value = profile.lines.iter().map(|(line, own)| placed(counters(own), Some(*line), headers)).collect();
    json!({ "totals": counters(&profile.totals), "lines": lines, "sampled": profile.is_sampled() })
}
