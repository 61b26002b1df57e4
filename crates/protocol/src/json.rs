//! The parts of a result as JSON, as scripts and the command line give them. `docs/links-and-scripts.md` describes them.

use ndrange_experiment::Problem;
use ndrange_findings::{Counters, Finding, Profile};
use ndrange_launch::{Enqueue, Plan};
use ndrange_source::{Headers, Line, NamedLine};
use ndrange_text::inserted;
use serde_json::{Value, json};

use crate::report::Report;

/// Adds a line, with its `file` if that is a header.
fn with_line(mut entry: Value, line: Option<Line>, headers: &Headers) -> Value {
    if let Some(NamedLine { header, number }) = line.map(|line| headers.name(line)) {
        entry["line"] = number.into();
        if let Some(file) = header {
            entry["file"] = file.into();
        }
    }
    entry
}

/// An error or a note.
fn remark(code: &str, message: &str, line: Option<Line>, headers: &Headers) -> Value {
    with_line(json!({ "code": code, "message": message }), line, headers)
}

pub fn error(problem: &Problem, headers: &Headers) -> Value {
    remark(problem.code.name(), &problem.message, problem.line, headers)
}

pub fn errors(problems: &[Problem], headers: &Headers) -> Value {
    problems.iter().map(|problem| error(problem, headers)).collect()
}

pub fn enqueues(plan: Option<&Plan>) -> Value {
    let Some(plan) = plan else { return json!([]) };
    let mut entries = Vec::new();
    for enqueue in plan.enqueues() {
        let Enqueue { global, local, offset } = enqueue;
        let groups = enqueue.groups();
        entries
            .push(json!({ "dim": plan.dim(), "global": global, "local": local, "offset": offset, "groups": groups }));
    }
    Value::Array(entries)
}

pub fn notes(report: &Report) -> Value {
    report
        .notes
        .iter()
        .map(|note| remark(note.code(), &report.explain_note(note), note.line, &report.headers))
        .collect()
}

pub fn findings(report: &Report) -> Value {
    // An empty list would claim that there are no bugs, which an unchecked or unfinished run cannot know.
    if (report.unchecked.is_some() || !report.has_run()) && report.run.findings.is_empty() {
        return Value::Null;
    }
    (0..report.run.findings.len()).map(|index| finding(report, index)).collect()
}

fn finding(report: &Report, index: usize) -> Value {
    let Finding { line, fault, count, items } = &report.run.findings[index];
    let mut entry = json!({ "kind": fault.kind(), "message": report.explain(index), "count": count, "items": items });
    if let Some(origin) = report.origin(index) {
        entry["launch"] = origin.launch.into();
    }
    if let Some((buffer, element)) = fault.element() {
        entry["buffer"] = buffer.into();
        entry["index"] = element.into();
    }
    with_line(entry, Some(*line), &report.headers)
}

pub fn counters(counters: &Counters) -> Value {
    Value::Object(inserted(counters.named().map(|(name, count)| (name.into(), count.into()))))
}

pub fn profile(profile: &Profile, headers: &Headers) -> Value {
    let lines: Value =
        profile.lines.iter().map(|(line, counts)| with_line(counters(counts), Some(*line), headers)).collect();
    json!({ "totals": counters(&profile.totals), "lines": lines, "sampled": profile.is_sampled() })
}
