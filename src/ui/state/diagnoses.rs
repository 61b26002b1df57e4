//! What the last run's findings come to. Where something was guessed, the engine tries other cases after the run.

use leptos::prelude::*;
use ndrange_experiment::{Key, View};
use ndrange_protocol::{Call, Checked, Diagnosis, Reply};

use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::outcome::{Outcome, Shared};
use super::query::Query;
use super::workers::Workers;

#[derive(Clone, PartialEq)]
pub struct Diagnosed {
    pub outcome: Shared<Outcome>,
    pub diagnosis: Shared<Diagnosis>,
}

/// The last run that has something to be diagnosed.
#[derive(Clone, PartialEq)]
struct Subject {
    opening: u32,
    outcome: Shared<Outcome>,
    /// `None` if nothing was guessed.
    checked: Option<Shared<Checked>>,
}

pub struct Diagnoses {
    run: &'static CurrentRun,
    query: Query<Shared<Checked>, Shared<Diagnosis>>,
    /// It stays until the next is there, so that nothing flickers while the visitor types.
    last: Memo<Option<(u32, Diagnosed)>>,
}

impl Diagnoses {
    pub fn new(current: &'static CurrentExperiment, workers: &'static Workers, run: &'static CurrentRun) -> Self {
        let experiment = Memo::new(move |_| current.experiment.get().without(&Key::OF_DISPLAY).without(&[Key::Saved]));
        let present_subject = move || {
            let outcome = run.outcome.get()?;
            let request = run.finished_request()?;
            let report = &outcome.report;
            if !report.has_run() && report.run.findings.is_empty() {
                return None;
            }
            // A lesson or an exercise chooses its own cases.
            let may_try_others = current.view.get() == View::Code;
            let checked = Checked::of(&request, &experiment.read(), report).filter(|_| may_try_others).map(Shared::new);
            Some(Subject { opening: current.openings.get(), outcome, checked })
        };
        let subject = Memo::new(move |last: Option<&Option<Subject>>| present_subject().or_else(|| last?.clone()));
        let question = Memo::new(move |_| subject.read().as_ref()?.checked.clone().map(Ok));
        let query =
            Query::new(workers, run, question, |checked| Call::Diagnose(Box::new((*checked).clone())), diagnosis_in);
        let last = Memo::new(move |last: Option<&Option<(u32, Diagnosed)>>| {
            let subject = subject.read();
            let Subject { opening, outcome, checked } = subject.as_ref()?;
            let diagnosis = match (checked, query.current()) {
                (None, _) => Shared::new(Diagnosis::of_given(&outcome.report)),
                (_, Some(Ok(diagnosis))) => diagnosis,
                (_, Some(Err(_))) => Shared::new(Diagnosis::unweighed(&outcome.report)),
                (_, None) => return last?.clone().filter(|(earlier, _)| earlier == opening),
            };
            Some((*opening, Diagnosed { outcome: outcome.clone(), diagnosis }))
        });
        Self { run, query, last }
    }

    /// Whether other cases are still being tried.
    pub fn is_pending(&self) -> bool {
        self.query.is_pending()
    }

    pub fn last(&self) -> Option<Diagnosed> {
        self.run.outcome.read().as_ref()?;
        self.last.get().map(|(_, diagnosed)| diagnosed)
    }

    /// That of the last run which ended, unless it is drawn as stale.
    pub fn shown(&self) -> Option<Diagnosed> {
        self.run.shown_output()?;
        self.last().filter(|last| last.outcome.report.has_run())
    }

    /// It is `None` until this very run has its diagnosis.
    pub fn of(&self, outcome: &Shared<Outcome>) -> Option<Shared<Diagnosis>> {
        self.last().filter(|last| last.outcome == *outcome).map(|last| last.diagnosis)
    }
}

fn diagnosis_in(reply: Reply) -> Option<Result<Shared<Diagnosis>, String>> {
    if let Reply::Diagnosed(Some(diagnosis)) = reply { Some(Ok(Shared::new(diagnosis))) } else { None }
}
