//! What the visitor should know before they believe a finding, or the lack of one.

use leptos::prelude::*;
use ndrange_protocol::{Concern, Note, Report, Standing};
use ndrange_source::Diagnostic;

use crate::ui::state::{Diagnosed, Store, store};
use crate::ui::widgets::{Button, Suggestions};

/// The editor marks the others.
const MOST_WARNINGS: usize = 2;
const MOST_FINDINGS_SO_FAR: usize = 3;

pub fn leading_warnings(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report.diagnostics.iter().take(MOST_WARNINGS)
}

#[component]
pub fn LeadingNotes() -> impl IntoView {
    let Store { run, diagnoses, .. } = *store();
    let notes = move || {
        let Diagnosed { outcome: output, diagnosis } = diagnoses.shown()?;
        let banner = |note: &Note| {
            view! {
                <p class="banner">
                    {output.report.explain_note(note)} " "
                    <Suggestions class="link" offers=Vec::from_iter(note.fix.clone()) />
                </p>
            }
        };
        Some(diagnosis.other_notes(&output.report).filter(|note| note.comes_first()).map(banner).collect_view())
    };
    let warnings = move || {
        let output = run.shown_output()?;
        let banner = |warning: &Diagnostic| {
            let text = output.report.headers.at_line(Some(warning.span.line), &warning.message);
            view! { <p class="banner">{text}</p> }
        };
        Some(leading_warnings(&output.report).map(banner).collect_view())
    };
    view! { <div class="notes" role="status" aria-label="Notes">{notes} {warnings}</div> }
}

/// The run goes on meanwhile, so a kernel that is only slow still finishes.
#[component]
pub fn SlowLoop() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let question = move || {
        let line = run.slow_loop.get()?;
        // The question goes when the run ends.
        run.progress.get()?;
        Some(view! {
            <p class="banner">
                {format!("The loop on line {} is very long, and may be endless. ", current.line_name(line))}
                <Button class="link" on_press=move || run.cancel()>"Stop"</Button> " "
                <Button class="link" on_press=move || run.slow_loop.set(None)>"Keep going"</Button>
            </p>
        })
    };
    view! { <div class="notes" role="status" aria-label="Slow loop">{question}</div> }
}

/// A kernel that was stopped has no output, but what the checks met until then still counts.
#[component]
pub fn FindingsSoFar() -> impl IntoView {
    let Store { current, run, diagnoses, .. } = *store();
    let findings = move || {
        let outcome = run.outcome.get().filter(|outcome| run.is_current.get() && !outcome.report.has_run())?;
        let line = |concern: &Concern| {
            let met = concern.findings.first()?;
            let line = current.line_name(met.finding.line);
            let text = format!("Before it stopped, on line {line}: {} {}", met.message, concern.summary);
            Some(view! { <p class=if concern.standing == Standing::Bug { "alarm" } else { "banner" }>{text}</p> })
        };
        Some(diagnoses.of(&outcome)?.concerns.iter().take(MOST_FINDINGS_SO_FAR).map(line).collect_view())
    };
    view! { <div class="notes">{findings}</div> }
}
