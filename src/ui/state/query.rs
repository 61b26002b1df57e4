//! A question to the worker for costs, which is asked again whenever it changes.

use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_protocol::{Call, Reply};

use super::current_run::CurrentRun;
use super::kernel_run::{GRACE_MS, ask_about_cost};
use super::worker::unexpected;
use super::workers::Workers;
use crate::ui::browser::timing::{sleep, unless, until};

pub struct Query<Q: Send + Sync + 'static, A> {
    /// It is `None` while no answer is wanted, and an error if the experiment cannot be read.
    question: Memo<Option<Result<Q, String>>>,
    last: RwSignal<Option<Answered<Q, A>>>,
}

impl<Q: Send + Sync + 'static, A> Clone for Query<Q, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Send + Sync + 'static, A> Copy for Query<Q, A> {}

struct Answered<Q, A> {
    question: Result<Q, String>,
    answer: Result<A, String>,
}

impl<Q: Clone + PartialEq + Send + Sync + 'static, A: Clone + Send + Sync + 'static> Query<Q, A> {
    /// Keeps the question answered.
    pub(super) fn new(
        workers: &'static Workers,
        run: &'static CurrentRun,
        question: Memo<Option<Result<Q, String>>>,
        call: fn(Q) -> Call,
        answer_in: fn(Reply) -> Option<Result<A, String>>,
    ) -> Self {
        let last = RwSignal::new(None::<Answered<Q, A>>);
        let is_unanswered = move || {
            question.read().is_some() && question.read().as_ref() != last.read().as_ref().map(|last| &last.question)
        };
        spawn_local(async move {
            loop {
                until(is_unanswered).await;
                let Some(asked) = question.get_untracked() else { continue };
                let at_start = Some(asked.clone());
                let abandoned = until(move || *question.read() != at_start).then(|()| sleep(GRACE_MS));
                let answer = async {
                    let reply = ask_about_cost(workers, run, call(asked.clone()?)).await;
                    answer_in(reply.map_err(|problem| problem.message)?).ok_or_else(|| unexpected().message)?
                };
                if let Some(answer) = unless(abandoned, answer).await {
                    last.set(Some(Answered { question: asked, answer }));
                }
            }
        });
        Self { question, last }
    }

    pub fn is_pending(&self) -> bool {
        self.question.read().is_some() && self.current().is_none()
    }

    /// The answer to the present question, once it has come.
    pub fn current(&self) -> Option<Result<A, String>> {
        let question = self.question.read();
        let last = self.last.read();
        let last = last.as_ref()?;
        (question.as_ref() == Some(&last.question)).then(|| last.answer.clone())
    }

    /// It may be of an earlier question, while the present one is still being answered.
    pub fn latest(&self) -> Option<A> {
        if self.question.read().is_none() {
            return None;
        }
        self.last.read().as_ref()?.answer.clone().ok()
    }
}
