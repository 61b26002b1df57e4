//! What happened to the launch, in a sentence, and where its IDs come from.

use leptos::prelude::*;
use ndrange_experiment::{Language, NotOnGpu, Status, Verdict};
use ndrange_figures::explain::{Phrase, summary};
use ndrange_launch::{Ids, Plan};
use ndrange_text::{Terms, grouped};
use ndrange_trace::Provenance;

use crate::ui::state::{CurrentExperiment, CurrentRun, Store, store};
use crate::ui::widgets::{Button, Mark, Words};

#[derive(Clone, PartialEq)]
enum Evidence {
    NotRun,
    Computed(NotOnGpu),
    Recording { done: u32, total: u32 },
    Recorded { agreed: u32, total: u32, first_wrong: Option<Ids> },
}

#[derive(Clone, PartialEq)]
enum Summary {
    Starting,
    Refused(Status),
    Valid(Box<Plan>, Evidence),
}

impl Summary {
    /// `None` during a quick run, which would only make the words flicker.
    fn of(run: &CurrentRun) -> Option<Self> {
        let Some(Verdict { status, plan, job, .. }) = run.verdict.get() else { return Some(Self::Starting) };
        let Some(plan) = plan else { return Some(Self::Refused(status)) };
        let evidence = match job.map(|job| job.range.item_count()) {
            None => Evidence::NotRun,
            Some(total) if !run.fresh.get() => Evidence::Recording { done: run.progress.get()?, total },
            Some(total) => match run.with_finished(|finished| Some(finished.not_on_gpu.clone()))? {
                Some(reason) => Evidence::Computed(reason),
                None => run.trace.with(|trace| {
                    let recording = trace.as_ref()?.recording.as_ref()?;
                    Some(Evidence::Recorded {
                        agreed: recording.agreed,
                        total,
                        first_wrong: recording.disagreeing.first().copied(),
                    })
                })?,
            },
        };
        Some(Self::Valid(Box::new(plan), evidence))
    }

    fn sentence(&self, language: Language) -> Phrase {
        let terms = language.terms();
        match self {
            Self::Starting => Phrase::new("Looking for a GPU…"),
            Self::Refused(Status::Invalid) => Phrase::new(format!("{} refuses this launch.", language.api())),
            Self::Refused(_) => Phrase::new("The page cannot read this launch yet."),
            Self::Valid(plan, Evidence::Recorded { .. }) => summary::headline(plan, "ran", terms),
            Self::Valid(plan, Evidence::Recording { .. }) => summary::headline(plan, "are running", terms),
            Self::Valid(plan, _) => summary::headline(plan, "would run", terms),
        }
    }
}

impl Evidence {
    fn words(&self, language: Language) -> (Option<Provenance>, String) {
        let api = language.api();
        match self {
            Self::NotRun => (Some(Provenance::Computed), "The launch was judged and counted, but not run.".into()),
            Self::Computed(reason) => (
                Some(Provenance::Computed),
                format!("Not run on a GPU. {} These IDs come from {api}'s formulas.", reason.problem().message),
            ),
            Self::Recording { done, total } => {
                (None, format!("{} of {} {}s have run so far.", grouped(*done), grouped(*total), language.terms().item))
            }
            Self::Recorded { agreed, total, .. } => (
                Some(Provenance::Recorded),
                format!("{} of {} records agree with {api}'s formulas.", grouped(*agreed), grouped(*total)),
            ),
        }
    }
}

/// The headline and its source as plain lines, for an exported picture.
pub fn headline_lines(current: &CurrentExperiment, run: &CurrentRun) -> Vec<String> {
    let Some(summary) = Summary::of(run) else { return Vec::new() };
    let mut lines = vec![summary.sentence(current.language()).plain()];
    if let Summary::Valid(_, evidence) = summary {
        let (provenance, words) = evidence.words(current.language());
        lines.push(format!(
            "{}: {words}",
            if provenance == Some(Provenance::Recorded) { "Recorded" } else { "Computed" }
        ));
    }
    lines
}

#[component]
pub fn Headline(#[prop(optional, into)] explains_squares: Signal<bool>) -> impl IntoView {
    let Store { current, run, .. } = *store();
    let summary = Memo::new(move |last: Option<&Summary>| {
        Summary::of(run).or_else(|| last.cloned()).unwrap_or(Summary::Starting)
    });
    // A new selection changes the experiment, and must not have these read out again.
    let remarks = Memo::new(move |_| {
        let Summary::Valid(plan, _) = summary.get() else { return Vec::new() };
        let mut remarks = summary::api_gaps(&current.experiment.read(), &plan);
        remarks.extend(summary::remarks(&plan, current.language()));
        remarks
    });
    let language = Memo::new(move |_| current.language());
    let details = move || {
        let Summary::Valid(plan, evidence) = summary.get() else { return None };
        let language = language.get();
        let explains = explains_squares.get() && evidence != Evidence::NotRun;
        let squares = explains.then_some(plan.dim());
        let evidence = (plan.item_count() > 0).then(|| view! { <EvidenceLine squares evidence language /> });
        let remarks = remarks.get().into_iter().map(|phrase| view! { <p class="remark"><Words phrase /></p> });
        Some(view! { {evidence} {remarks.collect_view()} })
    };
    view! {
        <div class="summary" role="status" aria-label="Summary">
            <h2>{move || view! { <Words phrase=summary.read().sentence(current.language()) /> }}</h2>
            {details}
        </div>
    }
}

#[component]
fn EvidenceLine(
    /// The number of axes of a grid whose squares are to be explained.
    squares: Option<usize>,
    evidence: Evidence,
    language: Language,
) -> impl IntoView {
    let edits = store().edits;
    let (provenance, words) = evidence.words(language);
    let first_wrong = if let Evidence::Recorded { first_wrong, .. } = evidence { first_wrong } else { None };
    let show = |position| {
        view! { <Button class="link" on_press=move || edits.select(position)>"Show the first that does not"</Button> }
    };
    view! {
        <p class=if first_wrong.is_some() { "evidence wrong" } else { "evidence" }>
            <span class="squares">{squares.map(|dim| meaning_of_squares(dim, language.terms()))}</span>
            {provenance.map(|provenance| view! { <Mark provenance /> })}
            {format!(" {words} ")}
            {first_wrong.map(show)}
        </p>
    }
}

fn meaning_of_squares(dim: usize, Terms { work_item, .. }: &Terms) -> String {
    match dim {
        1 => format!("Each square is one {work_item}, in reading order. "),
        2 => format!("Each square is one {work_item}. "),
        _ => format!("Each square is one {work_item}, and each panel is one slice along z. "),
    }
}
