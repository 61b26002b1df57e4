//! Each finding with its explanation, above the work-items that it names.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_protocol::{Note, NoteKind, Origin};
use ndrange_text::{joined, point};

use super::notes::leading_warnings;
use super::remarks::title_of;
use crate::ui::explore::Grid;
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::Button;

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
    let nothing = (report.run.findings.is_empty() && report.unchecked.is_none()).then(|| format!(
        "The checks look for accesses out of bounds, races, barriers that some {item}s miss, values that were never set, and \
         division by zero. They met none in this run. They cannot tell whether the output is what you wanted."));
    let stands_above = |note: &Note| {
        note.comes_first() || leading_warnings(report).any(|warning| note.kind == NoteKind::Warning(warning.clone()))
    };
    let notes = report.notes.iter().filter(|note| !stands_above(note));
    view! {

        <p>{nothing}</p>
        {(0..report.run.findings.len()).map(|place| view! { <Finding output=output.clone() place /> }).collect_view()}
        <p class="strong">{report.run.has_more_findings.then_some("There are more findings than these. Mend some, and the others will show.")}</p>
        {notes.map(|note| view! { <p class="faint">{report.headers.at_line(note.line, &report.explain_note(note))}</p> }).collect_view()}
    }
}

#[component]
fn Finding(output: Shared<Outcome>, place: usize) -> impl IntoView {
    let Store { edits, inspector, .. } = *store();
    let finding = &output.report.run.findings[place];
    let line = finding.line;
    let first = finding.items[0];
    let count = finding.items.len();
    let origin = output.report.origin(place);
    let sequence = output.report.sequence.as_ref();
    let launch = origin
        .filter(|_| sequence.is_some_and(|own| own.kernels.len() > 1))
        .map(|origin| format!(", in launch {}", origin.launch + 1))
        .unwrap_or_default();
    // The launch and the round in which it was met, unless those are on screen.
    let elsewhere = origin.filter(|origin| {
        !output.shows(place) || origin.round.is_some_and(|round| sequence.is_some_and(|own| round + 1 < own.rounds))
    });
    let named = joined(
        finding.items.iter().take(4).map(|id| point(&id[..origin.map_or(output.dim(), |origin| origin.dim)])),
        ", ",
    );
    let named = format!(
        "Show {}{} {named}{}",
        output.report.language.terms().item,
        if count > 1 { "s" } else { "" },
        if count > 4 { ", …" } else { "" }
    );
    let on_press = move || {
        if let Some(Origin { launch, round, .. }) = elsewhere {
            edits.change(true, |experiment| {
                experiment.set(Key::Launch, launch.to_string());
                experiment.set(Key::StopAfter, round.map(|round| (round + 1).to_string()).unwrap_or_default());
            });
        }
        inspector.finding.set(place);
        inspector.element.set(None);
        inspector.line.set(Some(line));
        edits.select_id(first);
    };
    view! {
        <p class="finding" class:marked=move || inspector.finding.get() == place && inspector.element.read().is_none()>
            <b class="wrong">{format!("{}, line {}{launch}. ", title_of(finding), output.report.headers.name(line))}</b>
            {output.report.explain(place)} " "
            <Button class="link" on_press>{named}</Button>
        </p>
    }
}
