//! The verdict on a run, and each of its concerns, above the work-items that they name.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_protocol::{Concern, Met, Note, NoteKind, Origin, Standing};
use ndrange_text::{joined, point};
use ndrange_trace::Provenance;

use super::notes::leading_warnings;
use crate::ui::browser::dom::focus_first;
use crate::ui::explore::Grid;
use crate::ui::state::{Diagnosed, Outcome, Shared, Store, store};
use crate::ui::widgets::{Button, SketchFigure, Suggestions};

/// A finding's button names so many of its work-items.
const MOST_NAMED: usize = 4;
/// Further findings with the same cause are folded away.
const MOST_UNFOLDED: usize = 2;

/// `None` if there are no bugs.
pub fn bug_count(Diagnosed { outcome, diagnosis }: &Diagnosed) -> Option<String> {
    let count = diagnosis.count(Standing::Bug);
    (count > 0).then(|| format!("{count}{}", if outcome.report.run.has_more_findings { "+" } else { "" }))
}

#[component]
pub fn Bugs() -> impl IntoView {
    let diagnoses = store().diagnoses;
    let last = Memo::new(move |_| diagnoses.last().filter(|last| last.outcome.report.has_run()));
    let figure = Memo::new(move |_| last.get()?.diagnosis.figure.clone());
    let list = move || last.get().map(|diagnosed| view! { <Concerns diagnosed /> });
    let picture = move || match figure.get() {
        Some(sketch) => {
            view! { <SketchFigure sketch label="The sizes compared" provenance=Some(Provenance::Modelled) /> }
                .into_any()
        }
        None => view! { <Grid leaves_out_problems=true /> }.into_any(),
    };
    view! {
        <div class="findings" role="region" aria-label="Findings" tabindex="0">{list}</div>
        {picture}
    }
}

#[component]
fn Concerns(diagnosed: Diagnosed) -> impl IntoView {
    let Diagnosed { outcome, diagnosis } = diagnosed;
    let report = &outcome.report;
    let item = report.language.terms().item;
    let is_clean = diagnosis.concerns.is_empty() && report.unchecked.is_none();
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
    let notes = diagnosis.other_notes(report).filter(|note| !stands_above(note));
    let note = |note: &Note| {
        view! { <p class="faint">{report.headers.at_line(note.line, &report.explain_note(note))}</p> }
    };
    let concern = |concern: &Concern| view! { <ConcernCard outcome=outcome.clone() concern=concern.clone() /> };
    let more = report
        .run
        .has_more_findings
        .then_some("There are more findings than these. Mend some, and the others will show.");
    let headline = (!diagnosis.guesses.is_empty()).then(|| {
        view! {
            <h2 class:wrong=diagnosis.standing() == Standing::Bug>{diagnosis.headline.clone()}</h2>
            <p class="faint">
                {diagnosis.guesses.clone()} " "
                <Button class="link" on_press=|| focus_first(".inputs input")>"Type my real sizes"</Button>
            </p>
        }
    });
    view! {
        {headline}
        <p>{nothing}</p>
        {diagnosis.concerns.iter().map(concern).collect_view()}
        <p class="strong">{more}</p>
        {notes.map(note).collect_view()}
    }
}

#[component]
fn ConcernCard(outcome: Shared<Outcome>, concern: Concern) -> impl IntoView {
    let Concern { standing, summary, mut findings, offer } = concern;
    let folded = findings.split_off(findings.len().min(MOST_UNFOLDED));
    let finding = |met| view! { <Finding outcome=outcome.clone() met /> };
    let rest = (!folded.is_empty()).then(|| {
        view! {
            <details>
                <summary>{format!("{} more with this cause", folded.len())}</summary>
                {folded.into_iter().map(finding).collect_view()}
            </details>
        }
    });
    view! {
        <div class=format!("concern is-{}", <&str>::from(standing))>
            <div class="lead">
                <p class="strong">{summary}</p>
                <Suggestions class="primary" offers=Vec::from_iter(offer) />
            </div>
            {findings.into_iter().map(finding).collect_view()}
            {rest}
        </div>
    }
}

#[component]
fn Finding(outcome: Shared<Outcome>, met: Met) -> impl IntoView {
    let inspector = store().inspector;
    let Met { finding, message, index } = met;
    let report = &outcome.report;
    let launch = match (index.and_then(|index| report.origin(index)), &report.sequence) {
        (Some(origin), Some(sequence)) if sequence.kernels.len() > 1 => format!(", in launch {}", origin.launch + 1),
        _ => String::new(),
    };
    let heading = format!("{}, line {}{launch}. ", finding.fault.category().title(), report.headers.name(finding.line));
    let is_marked = move || Some(inspector.finding.get()) == index && inspector.element.read().is_none();
    view! {
        <p class="finding" class:marked=is_marked>
            <b>{heading}</b>
            {message} " "
            {index.map(|index| view! { <ShowItems outcome index /> })}
        </p>
    }
}

/// Selects the work-items of one of the run's own findings.
#[component]
fn ShowItems(outcome: Shared<Outcome>, index: usize) -> impl IntoView {
    let Store { edits, inspector, .. } = *store();
    let finding = &outcome.report.run.findings[index];
    let line = finding.line;
    let first = finding.items[0];
    let count = finding.items.len();
    let origin = outcome.report.origin(index);
    let sequence = outcome.report.sequence.as_ref();
    let is_earlier_round = |round: u32| sequence.is_some_and(|sequence| round + 1 < sequence.rounds);
    // The launch and the round in which it was met, unless those are on screen.
    let elsewhere = origin.filter(|origin| !outcome.shows(index) || origin.round.is_some_and(is_earlier_round));
    let dim = origin.map_or(outcome.dim(), |origin| origin.dim);
    let ids = joined(finding.items.iter().take(MOST_NAMED).map(|id| point(&id[..dim])), ", ");
    let plural = if count > 1 { "s" } else { "" };
    let more = if count > MOST_NAMED { ", …" } else { "" };
    let named = format!("Show {}{plural} {ids}{more}", outcome.report.language.terms().item);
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
    view! { <Button class="link" on_press>{named}</Button> }
}
