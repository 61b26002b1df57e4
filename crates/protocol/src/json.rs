//! The parts of a result as JSON, as scripts and the command line give them. `docs/links-and-scripts.md` describes them.

use ndrange_experiment::{Key, Problem};
use ndrange_findings::{Counters, Finding, Profile};
use ndrange_launch::{Enqueue, Plan};
use ndrange_source::{Headers, Line, NamedLine};
use ndrange_text::inserted;
use serde_json::{Value, json};

use crate::diagnosis::{Concern, Diagnosis, Met, Standing};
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

pub fn findings(report: &Report, diagnosis: &Diagnosis) -> Value {
    let mut entries = vec![Value::Null; report.run.findings.len()];
    for concern in &diagnosis.concerns {
        for met in &concern.findings {
            let mut entry = finding(report, met);
            entry["onGuess"] = (concern.standing != Standing::Bug).into();
            match met.index {
                Some(index) => entries[index] = entry,
                None if concern.standing == Standing::Bug => entries.push(with_keys(entry, "at", concern)),
                // A kernel is not at fault in a case that it was not written for.
                None => {}
            }
        }
    }
    // An empty list would claim that there are no bugs, which an unchecked or unfinished run cannot know.
    if (report.unchecked.is_some() || !report.has_run()) && entries.is_empty() { Value::Null } else { entries.into() }
}

fn finding(report: &Report, Met { finding, message, index }: &Met) -> Value {
    let Finding { line, fault, count, items } = finding;
    let mut entry = json!({ "kind": fault.kind(), "message": message, "count": count, "items": items });
    if let Some(origin) = index.and_then(|index| report.origin(index)) {
        entry["launch"] = origin.launch.into();
    }
    if let Some((buffer, element)) = fault.element() {
        entry["buffer"] = buffer.into();
        entry["index"] = element.into();
    }
    with_line(entry, Some(*line), &report.headers)
}

/// Adds the keys that a concern offers, as a script would pass them.
fn with_keys(mut entry: Value, field: &str, concern: &Concern) -> Value {
    for (key, text) in concern.offer.iter().flat_map(|offer| &offer.changes) {
        let json = if *key == Key::Args { serde_json::from_str(text).ok() } else { None };
        entry[field][key.name()] = json.unwrap_or_else(|| text.as_str().into());
    }
    entry
}

/// It is null for a run that was not checked, and in which nothing was found.
pub fn verdict(report: &Report, diagnosis: &Diagnosis) -> Value {
    if (report.unchecked.is_some() || !report.has_run()) && diagnosis.concerns.is_empty() {
        return Value::Null;
    }
    let mut concerns = Vec::new();
    for concern in &diagnosis.concerns {
        let findings: Value = concern.findings.iter().map(|met| finding(report, met)).collect();
        let entry = json!({ "kind": <&str>::from(concern.standing), "message": concern.summary, "findings": findings });
        let is_elsewhere = concern.findings.iter().any(|met| met.index.is_none());
        concerns.push(with_keys(entry, if is_elsewhere { "at" } else { "try" }, concern));
    }
    json!({
        "kind": <&str>::from(diagnosis.standing()),
        "message": diagnosis.headline,
        "concerns": concerns,
        "guessed": diagnosis.guesses,
        "tried": diagnosis.tried,
    })
}

pub fn counters(counters: &Counters) -> Value {
    Value::Object(inserted(counters.named().map(|(name, count)| (name.into(), count.into()))))
}

pub fn profile(profile: &Profile, headers: &Headers) -> Value {
    let lines: Value =
        profile.lines.iter().map(|(line, counts)| with_line(counters(counts), Some(*line), headers)).collect();
    json!({ "totals": counters(&profile.totals), "lines": lines, "sampled": profile.is_sampled() })
}
