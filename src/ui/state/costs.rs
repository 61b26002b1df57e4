//! The counts of the kernel and of its baseline, and whether their outputs agree. They are made only while wanted.

use leptos::prelude::*;
use ndrange_cost::{CostVerdict, baseline_of, cost_model, verdicts};
use ndrange_experiment::{Experiment, Key};
use ndrange_findings::{CostModel, CostSite, Profile};
use ndrange_protocol::{Agreement, Call, Reply, Request};

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::outcome::Shared;
use super::query::Query;
use super::workers::Workers;

/// What the engine is asked to count.
#[derive(Clone, PartialEq)]
pub struct CountRequest {
    request: Request,
    model: CostModel,
    is_whole: bool,
}

impl CountRequest {
    fn into_call(self) -> Call {
        Call::Count { request: self.request, model: self.model, is_whole: self.is_whole }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Kernel,
    Baseline,
}

type Counting = Query<CountRequest, Shared<Profile>>;

pub struct Costs {
    current: &'static CurrentExperiment,
    /// How many views show the counts.
    viewers: RwSignal<u32>,
    /// Whether the visitor has asked for every group to be counted.
    pub is_whole: RwSignal<bool>,
    /// Whether a sequence's counts are those of the launch that is shown, and not of all.
    pub is_of_shown_launch: RwSignal<bool>,
    pub kernel: Counting,
    pub baseline: Counting,
    pub agreement: Query<(Request, Request), Agreement>,
    /// While a lesson's figure is shown, only the sites that it is about get a verdict.
    pub only_sites: RwSignal<Option<Vec<CostSite>>>,
    /// The verdict that the visitor last pressed, by its index.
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
        let wanted_experiment = move || {
            let experiment = current.experiment.read();
            let is_wanted = viewers.get() > 0 || experiment.get(Key::Profile) == "true";
            (is_wanted && experiment.has_source() && !connection.is_connecting()).then(|| experiment.clone())
        };
        let shown_launch = move || {
            let output = run.output.get()?;
            if !is_of_shown_launch.get() {
                return None;
            }
            Some(output.report.sequence.as_ref()?.shown.clone())
        };
        let count_request = move |experiment: Experiment, subject: Subject| {
            let model = cost_model(&experiment)?;
            let request = match shown_launch() {
                Some(launch) if subject == Subject::Kernel => launch,
                _ => unchecked_request(connection, experiment)?,
            };
            Ok(CountRequest { request, model, is_whole: is_whole.get() })
        };
        let counting = move |subject: Subject| {
            let question = Memo::new(move |_| {
                let experiment = wanted_experiment()?;
                let counted = match subject {
                    Subject::Kernel => Ok(experiment),
                    Subject::Baseline => baseline_of(&experiment)?,
                };
                Some(counted.and_then(|counted| count_request(counted, subject)))
            });
            Query::new(workers, run, question, CountRequest::into_call, profile_in)
        };
        let compared = Memo::new(move |_| {
            let experiment = wanted_experiment()?;
            let baseline = baseline_of(&experiment)?;
            // There is nothing to compare until the kernel has run.
            run.fresh_output()?;
            Some(requests_to_compare(connection, experiment, baseline))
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
            kernel: counting(Subject::Kernel),
            baseline: counting(Subject::Baseline),
            agreement: Query::new(
                workers,
                run,
                compared,
                |(kernel, baseline)| Call::Compare(kernel, baseline),
                agreement_in,
            ),
            only_sites: RwSignal::new(None),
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
        if let Some(counted) = self.kernel.current()
            && self.viewers.get() > 0
            && let Ok(profile) = counted
        {
            let mut verdicts = verdicts(&profile, self.current.terms());
            if let Some(sites) = &*self.only_sites.read() {
                verdicts.retain(|verdict| sites.contains(&verdict.site));
            }
            return verdicts;
        }
        Vec::new()
    }

    pub fn press(&self, index: usize) {
        self.pressed.set(Some(index));
    }

    /// The one that was pressed, or else the first of the worst.
    pub fn chosen(&self, verdicts: &[CostVerdict]) -> Option<usize> {
        match self.pressed.get() {
            Some(index) if index < verdicts.len() => Some(index),
            _ => (0..verdicts.len()).rev().max_by_key(|&index| verdicts[index].rating),
        }
    }
}

/// A request for a run without the checks, and without a history.
fn unchecked_request(connection: &Connection, mut experiment: Experiment) -> Result<Request, String> {
    experiment.set(Key::Check, "never");
    let mut request = Request::of(&experiment, connection.limits()).map_err(|problem| problem.message)?;
    request.observers.history = false;
    Ok(request)
}

fn requests_to_compare(
    connection: &Connection,
    experiment: Experiment,
    baseline: Result<Experiment, String>,
) -> Result<(Request, Request), String> {
    let baseline = unchecked_request(connection, baseline?)?;
    Ok((unchecked_request(connection, experiment)?, baseline))
}

fn profile_in(reply: Reply) -> Option<Result<Shared<Profile>, String>> {
    let Reply::Counted(profile) = reply else { return None };
    Some(profile.map(|profile| Shared::new(*profile)))
}

fn agreement_in(reply: Reply) -> Option<Result<Agreement, String>> {
    if let Reply::Compared(agreement) = reply { Some(agreement) } else { None }
}
