//! Each finding with its explanation, above the work-items that it names.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_protocol::{Note, NoteKind, Origin};
use ndrange_text::{joined, point};

use super::notes::leading_warnings;
use crate::ui::explore::Grid;
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::Button;

/// A finding's button names so many of its work-items.
const MOST_NAMED: usize = 4;

/// `None` if there are no findings.
pub fn bug_count(output: &Outcome) -> Option<String> {
    let run = &output.report.run;
    (!run.findings.is_empty())
        .then(|| format!("{}{}", run.findings.len(), if run.has_more_findings { "+" } else { "" }))
}

#[component]
pub fn Bugs() -> impl IntoView {
    let run = store().run;
    let list = move || run.output.get().map(|output| view! { <Findings output /> });
    view! {
        <div class="findings" role="region" aria-label="Findings" tabindex="0">{list}</div>
        <Grid leaves_out_problems=true />
    }
}

#[component]
fn Findings(output: Shared<Outcome>) -> impl IntoView {
    let report = &output.report;
    let item = report.language.terms().item;
    let is_clean = report.run.findings.is_empty() && report.unchecked.is_none();
    let nothing = is_clean.then(|| {
        format!(
            "The checks look for accesses out of bounds, races, barriers that some {item}s miss, values that were \
             never set, and division by zero. They met none in this run. They cannot tell whether the output is what \
             you wanted."
        )
    });
    let stands_above = |note: &Note| {
        note.comes_first() || leading_warnings(report).any(|warning| note.kind == NoteKind::Warning(warning.clone()))
    };
    let notes = report.notes.iter().filter(|note| !stands_above(note));
    let note = |note: &Note| {
        view! { <p class="faint">{report.headers.at_line(note.line, &report.explain_note(note))}</p> }
    };
    let finding = |index| view! { <Finding output=output.clone() index /> };
    let more = report
        .run
        .has_more_findings
        .then_some("There are more findings than these. Mend some, and the others will show.");
    view! {
        <p>{nothing}</p>
        {(0..report.run.findings.len()).map(finding).collect_view()}
        <p class="strong">{more}</p>
        {notes.map(note).collect_view()}
    }
}

#[component]
fn Finding(output: Shared<Outcome>, index: usize) -> impl IntoView {
    let Store { edits, inspector, .. } = *store();
    let finding = &output.report.run.findings[index];
    let line = finding.line;
    let first = finding.items[0];
    let count = finding.items.len();
    let origin = output.report.origin(index);
    let sequence = output.report.sequence.as_ref();
    let launch = match (origin, sequence) {
        (Some(origin), Some(sequence)) if sequence.kernels.len() > 1 => format!(", in launch {}", origin.launch + 1),
        _ => String::new(),
    };
    let is_earlier_round = |round: u32| sequence.is_some_and(|sequence| round + 1 < sequence.rounds);
    // The launch and the round in which it was met, unless those are on screen.
    let elsewhere = origin.filter(|origin| !output.shows(index) || origin.round.is_some_and(is_earlier_round));
    let dim = origin.map_or(output.dim(), |origin| origin.dim);
    let ids = joined(finding.items.iter().take(MOST_NAMED).map(|id| point(&id[..dim])), ", ");
    let plural = if count > 1 { "s" } else { "" };
    let more = if count > MOST_NAMED { ", …" } else { "" };
    let named = format!("Show {}{plural} {ids}{more}", output.report.language.terms().item);
    let heading = format!("{}, line {}{launch}. ", finding.fault.category().title(), output.report.headers.name(line));
    let is_marked = move || inspector.finding.get() == index && inspector.element.read().is_none();
    let on_press = move || {
        if let Some(Origin { launch, round, .. }) = elsewhere {
            edits.change(true, |experiment| {
                experiment.set(Key::Launch, launch.to_string());
                experiment.set(Key::StopAfter, round.map(|round| (round + 1).to_string()).unwrap_or_default());
            });
        }
        inspector.finding.set(index);
        inspector.element.set(None);
        inspector.line.set(Some(line));
        edits.select_id(first);
    };
    view! {
        <p class="finding" class:marked=is_marked>
            <b class="wrong">{heading}</b>
            {output.report.explain(index)} " "
            <Button class="link" on_press>{named}</Button>
        </p>
    }
}
