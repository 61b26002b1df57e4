//! Why nothing ran, with a button for each fix.

use leptos::prelude::*;
use ndrange_experiment::{Code, Experiment, Language, Problem, Status, Verdict};

use crate::ui::state::{CurrentExperiment, CurrentRun, Store, store};
use crate::ui::widgets::{Button, ReloadButton, Suggestions};

/// Under a refused launch the kernel is still compiled, and its mistakes are listed too.
fn refusal(current: &CurrentExperiment, run: &CurrentRun) -> Option<Verdict> {
    let mut verdict = run.verdict.get()?;
    if let Some(outcome) = run.outcome.get()
        && run.progress.get().is_none()
        && current.experiment.read().has_source()
    {
        let last = &outcome.report.verdict;
        if verdict.problems.is_empty() && !run.is_current.get() {
            // Until a quick run has ended, the last word on the kernel stands, so that it does not flicker.
            verdict = last.clone();
        } else if last.problems != verdict.problems && run.is_current.get() {
            verdict.problems.extend(last.problems.clone());
        }
    }
    (!verdict.problems.is_empty()).then_some(verdict)
}

#[component]
pub fn Problems(
    /// Whether an earlier result is still in sight behind it.
    #[prop(optional, into)]
    covers_result: Signal<bool>,
) -> impl IntoView {
    let Store { current, run, .. } = *store();
    let refusal = Memo::new(move |_| refusal(current, run));
    let stale = move || covers_result.get().then_some("The faded picture is stale: it shows an earlier run.");
    let card = move || {
        let verdict = refusal.get()?;
        Some(view! { <ProblemCard verdict><p class="faint">{stale}</p></ProblemCard> })
    };
    view! { <div class="overlay" role="alert" aria-label="Problems">{card}</div> }
}

#[component]
fn ProblemCard(verdict: Verdict, children: Children) -> impl IntoView {
    let Store { current, run, navigation, .. } = *store();
    let has_source = current.experiment.read_untracked().has_source();
    let language = untrack(|| current.language());
    let api = language.api();
    let title = has_source.then(|| match verdict.status {
        Status::Invalid => format!("{api} refuses this."),
        Status::Unsupported => format!("This may be valid {api}, but the page cannot run it as asked."),
        Status::Stopped => "The kernel did not finish.".into(),
        Status::Unreadable | Status::Ran => "The page cannot read this.".into(),
    });
    let has_worker_failed = verdict.problems.iter().any(|problem| problem.code == Code::WorkerFailed);
    let may_pass = verdict.status == Status::Stopped || has_worker_failed;
    let retry = may_pass.then(|| view! { <Button on_press=move || run.rerun()>"Try again"</Button> });
    let start_again =
        move || navigation.open(Experiment::default().in_api(if has_source { Language::OpenCl } else { language }));
    // A mistake in the rounds can be put right where it was typed, and starting again would leave the kernel.
    let is_of_rounds = current
        .experiment
        .with_untracked(|experiment| experiment.has_source() && matches!(experiment.sequence(), Some(Err(_))));
    let reset = (verdict.status == Status::Unreadable && !is_of_rounds)
        .then(|| view! { <Button on_press=start_again>"Start again"</Button> });
    let problem = move |problem: Problem| {
        let code = problem.code;
        let number = if language == Language::OpenCl { code.number() } else { None };
        let name =
            number.map(|number| view! { <span class="error-code">{format!("−{} {} ", -number, code.name())}</span> });
        view! { <p>{name} {current.located(&problem)}</p> }
    };
    view! {
        <div class=if verdict.status == Status::Unsupported { "problems mild" } else { "problems" }>
            <b>{title}</b>
            {verdict.problems.into_iter().map(problem).collect_view()}
            <div class="fixes"><Suggestions class="primary" offers=verdict.fixes /> {retry} {has_worker_failed.then(|| view! { <ReloadButton /> })} {reset}</div>
            {children()}
        </div>
    }
}
