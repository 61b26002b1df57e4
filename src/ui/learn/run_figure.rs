//! The figure of a step with a kernel, which the engine draws anew after each run.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Drawing, LessonStep, Probe, Show as Figure};
use ndrange_experiment::Status;
use ndrange_protocol::{Ask, StepSketches};
use ndrange_trace::Provenance;

use super::question::{QUESTION, Question};
use crate::ui::code::{Counts, Results, Tab};
use crate::ui::explore::Problems;
use crate::ui::state::{CurrentRun, Shared, Store, store};
use crate::ui::widgets::{RefusedLaunch, SketchFigure};

#[derive(Clone, PartialEq)]
pub enum Drawn {
    NotYet,
    Sketches(Shared<StepSketches>),
    /// The step has no such figure, or the kernel as it stands has none.
    Nothing,
    /// The sizes break a rule, so the last figure is of another launch.
    Refused,
}

/// The last figure stays while the source has an error, so that it does not jump at each key.
pub fn keep_drawn(step: &'static LessonStep) -> Memo<Drawn> {
    let Store { current, run, workers, inspector, .. } = *store();
    let unless_refused =
        |drawn: RwSignal<Drawn>| Memo::new(move |_| if is_launch_refused(run) { Drawn::Refused } else { drawn.get() });
    let Drawing::Run(subject) = &step.drawing else { return unless_refused(RwSignal::new(Drawn::Nothing)) };
    let drawn = RwSignal::new(Drawn::NotYet);
    let asked = Memo::new(move |last: Option<&Option<_>>| {
        let experiment = current.experiment.get();
        if run.fresh_output().is_some() { Some(experiment) } else { last.cloned().flatten() }
    });
    Effect::new(move || {
        let Some(experiment) = asked.get() else { return };
        spawn_local(async move {
            let sketches = workers.quick.draw(&experiment, subject).await;
            if asked.try_get_untracked() != Some(Some(experiment)) {
                return;
            }
            if let Some(line) = sketches.as_ref().ok().and_then(|sketches| sketches.line) {
                inspector.line.set(Some(line));
            }
            drawn.set(sketches.map_or(Drawn::Nothing, |sketches| Drawn::Sketches(Shared::new(*sketches))));
        });
    });
    unless_refused(drawn)
}

/// A problem that has a line is an error in the source.
fn is_launch_refused(run: &CurrentRun) -> bool {
    run.verdict.read().as_ref().is_some_and(|verdict| {
        verdict.status == Status::Invalid && verdict.problems.iter().all(|problem| problem.line.is_none())
    })
}

#[component]
pub fn RunFigure(
    step: &'static LessonStep,
    drawn: Memo<Drawn>,
    hides_answer: Signal<bool>,
    /// Whether the visitor has asked for the views of the run in place of the figure.
    shows_run: RwSignal<bool>,
) -> impl IntoView {
    let Store { run, costs, .. } = *store();
    if step.show == Figure::Counts {
        costs.watch();
    }
    let is_refused = Memo::new(move |_| run.is_settled() && !run.fresh.get());
    let shown = Memo::new(move |_| match drawn.get() {
        Drawn::Refused => Drawn::Refused,
        _ if shows_run.get() => Drawn::Nothing,
        Drawn::NotYet if is_refused.get() => Drawn::Nothing,
        drawn => drawn,
    });
    Effect::new(move || {
        costs.only_sites.set(match shown.get() {
            Drawn::NotYet | Drawn::Refused => Some(Vec::new()),
            Drawn::Sketches(sketches) => Some(sketches.sites.clone()),
            Drawn::Nothing if shows_run.get() || step.drawing == Drawing::Launch => None,
            Drawn::Nothing => {
                let profile = costs.kernel.current().and_then(Result::ok);
                let sites = profile.iter().flat_map(|profile| &profile.sites);
                Some(sites.filter(|site| step.drawing.is_about(site)).cloned().collect())
            }
        });
    });
    let (tab, buffer) = match &step.probe {
        Probe::Element { buffer, .. } => (Tab::Output, buffer.as_str()),
        _ => (Tab::Bugs, ""),
    };
    move || match (shown.get(), hides_answer.get()) {
        (Drawn::NotYet, _) => view! { <p class="sketch faint">"Drawing…"</p> }.into_any(),
        (Drawn::Sketches(sketches), is_question) => {
            let (sketch, label, provenance) = if is_question {
                (sketches.question.clone(), QUESTION, None)
            } else {
                (sketches.answer.clone(), "The answer", Some(Provenance::Modelled))
            };
            view! { {(!is_question).then(|| view! { <Problems /> })} <SketchFigure sketch label provenance /> }
                .into_any()
        }
        (Drawn::Nothing | Drawn::Refused, true) => view! { <Question step /> }.into_any(),
        (Drawn::Refused, false) => view! { <RefusedLaunch /> <Problems /> }.into_any(),
        (Drawn::Nothing, false) if step.show == Figure::Counts => {
            view! { <Problems /> <div class="panel cost"><Counts /></div> }.into_any()
        }
        (Drawn::Nothing, false) => view! { <Results tab=RwSignal::new(tab) buffer /> }.into_any(),
    }
}
