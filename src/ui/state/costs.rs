//! The counts of the kernel and of its baseline, and whether their outputs agree. They are made only while wanted.

use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_cost::{CostVerdict, baseline_of, cost_model, verdicts};
use ndrange_experiment::{Experiment, Key};
use ndrange_findings::{CostModel, Profile};
use ndrange_protocol::{Agreement, Call, Reply, Request};

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::kernel_run::{GRACE_MS, ask_about_cost};
use super::outcome::Shared;
use super::worker::unexpected;
use super::workers::Workers;
use crate::ui::browser::timing::{sleep, unless, until};

/// A question, which fails if it cannot be read, and the last answer that the worker gave.
pub struct Inquiry<Q: Send + Sync + 'static, A> {
    question: Memo<Option<Result<Q, String>>>,
    last: RwSignal<Option<Answered<Q, A>>>,
}

type Answered<Q, A> = (Result<Q, String>, Result<A, String>);

impl<Q: Clone + PartialEq + Send + Sync + 'static, A: Clone + Send + Sync + 'static> Inquiry<Q, A> {
    /// Keeps the question answered.
    fn new(
        workers: &'static Workers,
        run: &'static CurrentRun,
        question: Memo<Option<Result<Q, String>>>,
        call: fn(Q) -> Call,
        answer_in: fn(Reply) -> Option<Result<A, String>>,
    ) -> Self {
        let last = RwSignal::new(None::<Answered<Q, A>>);
        spawn_local(async move {
            loop {
                until(move || {
                    question.read().is_some()
                        && question.read().as_ref() != last.read().as_ref().map(|(asked, _)| asked)
                })
                .await;
                let Some(asked) = question.get_untracked() else { continue };
                let own = Some(asked.clone());
                let abandoned = until(move || *question.read() != own).then(|()| sleep(GRACE_MS));
                let answer = async {
                    let reply =
                        ask_about_cost(workers, run, call(asked.clone()?)).await.map_err(|problem| problem.message)?;
                    answer_in(reply).ok_or_else(|| unexpected().message)?
                };
                if let Some(answer) = unless(abandoned, answer).await {
                    last.set(Some((asked, answer)));
                }
            }
        });
        Self { question, last }
    }

    pub fn is_pending(&self) -> bool {
        self.question.read().is_some() && self.current().is_none()
    }

    pub fn current(&self) -> Option<Result<A, String>> {
        let question = self.question.read();
        let last = self.last.read();
        last.as_ref().filter(|(asked, _)| question.as_ref() == Some(asked)).map(|(_, answer)| answer.clone())
    }

    /// It may be of an earlier question, while the present one is still being answered.
    pub fn latest(&self) -> Option<A> {
        self.question.read().as_ref()?;
        self.last.read().as_ref()?.1.clone().ok()
    }
}

type Counting = Inquiry<(Request, CostModel, bool), Shared<Profile>>;

pub struct Costs {
    current: &'static CurrentExperiment,
    /// How many views show the counts.
    viewers: RwSignal<u32>,
    /// Whether the visitor has asked for every group to be counted.
    pub is_whole: RwSignal<bool>,
    /// Whether a sequence's counts are those of the launch that is shown, and not of all.
    pub is_of_shown_launch: RwSignal<bool>,
    pub own: Counting,
    pub baseline: Counting,
    pub agreement: Inquiry<(Request, Request), Agreement>,
    /// The verdict that the visitor last pressed, by its place.
    pressed: RwSignal<Option<usize>>,
}

impl Costs {
    pub fn new(
        current: &'static CurrentExperiment,
        connection: &'static Connection,
        workers: &'static Workers,
        run: &'static CurrentRun,
    ) -> Self {
        let viewers = RwSignal::new(0);
        let is_whole = RwSignal::new(false);
        let pressed = RwSignal::new(None);
        let is_of_shown_launch = RwSignal::new(false);
        let shown = move || {
            let experiment = current.experiment.read();
            let is_wanted = viewers.get() > 0 || experiment.get(Key::Profile) == "true";
            (is_wanted && experiment.has_source() && !connection.is_connecting()).then(|| experiment.clone())
        };
        let request = move |mut experiment: Experiment| {
            experiment.set(Key::Check, "never");
            let mut request = Request::of(&experiment, connection.limits()).map_err(|problem| problem.message)?;
            request.observers.history = false;
            Ok::<_, String>(request)
        };
        let shown_launch = move || {
            Some(run.output.get().filter(|_| is_of_shown_launch.get())?.report.sequence.as_ref()?.shown.clone())
        };
        let counting = move |pick: fn(Experiment) -> Option<Result<Experiment, String>>, is_own: bool| {
            let question = move |experiment: Experiment| {
                Ok((
                    cost_model(&experiment)?,
                    shown_launch().filter(|_| is_own).map_or_else(|| request(experiment), Ok)?,
                ))
                .map(|(model, request)| (request, model, is_whole.get()))
            };
            Inquiry::new(
                workers,
                run,
                Memo::new(move |_| Some(pick(shown()?)?.and_then(question))),
                |(request, model, is_whole)| Call::Count { request, model, is_whole },
                |reply| {
                    if let Reply::Counted(profile) = reply {
                        Some(profile.map(|profile| Shared::new(*profile)))
                    } else {
                        None
                    }
                },
            )
        };
        let pair = Memo::new(move |_| {
            let own = shown()?;
            let baseline = baseline_of(&own).filter(|_| run.fresh_output().is_some())?;
            Some(baseline.and_then(request).and_then(|baseline| Ok((request(own)?, baseline))))
        });
        Effect::new(move || {
            current.openings.track();
            is_whole.set(false);
            is_of_shown_launch.set(false);
            pressed.set(None);
        });
        Self {
            current,
            viewers,
            is_whole,
            is_of_shown_launch,
            own: counting(|own| Some(Ok(own)), true),
            baseline: counting(|own| baseline_of(&own), false),
            agreement: Inquiry::new(
                workers,
                run,
                pair,
                |(own, baseline)| Call::Compare(own, baseline),
                |reply| if let Reply::Compared(agreement) = reply { Some(agreement) } else { None },
            ),
            pressed,
        }
    }

    /// Keeps the counts up to date for as long as the calling component lives.
    pub fn watch(&self) {
        let viewers = self.viewers;
        Effect::new(move || {
            viewers.update(|count| *count += 1);
            on_cleanup(move || viewers.update(|count| *count -= 1));
        });
    }

    /// Those of the present kernel, while a view shows them.
    pub fn verdicts(&self) -> Vec<CostVerdict> {
        self.own
            .current()
            .filter(|_| self.viewers.get() > 0)
            .and_then(Result::ok)
            .map(|profile| verdicts(&profile, self.current.language().terms()))
            .unwrap_or_default()
    }

    pub fn press(&self, place: usize) {
        self.pressed.set(Some(place));
    }

    /// The one that was pressed, or else the first of the worst.
    pub fn chosen(&self, verdicts: &[CostVerdict]) -> Option<usize> {
        self.pressed
            .get()
            .filter(|&place| place < verdicts.len())
            .or_else(|| (0..verdicts.len()).rev().max_by_key(|&place| verdicts[place].rating))
    }
}
