//! What the experiment on screen asks to have run, and what has come of that. The runner fills in the results.

use std::sync::Arc;

use leptos::prelude::*;
use ndrange_experiment::{Key, Verdict};
use ndrange_launch::{GroupLimits, Ids, Plan, write_sizes};
use ndrange_protocol::{Attempt, Finished, Request, Runs, Task};
use ndrange_source::Line;
use ndrange_trace::Trace;

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::outcome::{Outcome, Shared};

pub struct CurrentRun {
    current: &'static CurrentExperiment,
    connection: &'static Connection,
    /// Counts presses of Run again.
    pub reruns: RwSignal<u32>,
    /// Counts presses of Cancel.
    pub(super) cancels: RwSignal<u32>,
    /// Like `verdict`, it is `None` until the adapter's limits are known.
    pub(super) task: Memo<Option<Task>>,
    pub verdict: Memo<Option<Verdict>>,
    pub runs: RwSignal<Runs, LocalStorage>,
    /// Whether the last run that finished is of the present experiment.
    pub is_current: Memo<bool>,
    /// Whether `trace` and `output` are results of the present experiment.
    pub fresh: Memo<bool>,
    /// Items done so far, once a run has taken long enough to be noticed.
    pub progress: RwSignal<Option<u32>>,
    /// The line of a loop that the running kernel may never leave.
    pub slow_loop: RwSignal<Option<Line>>,
    /// The IDs of the last launch. Only this holds the trace, so that replacing it frees its records.
    pub trace: RwSignal<Option<Trace>>,
    /// The selected work-item's position in the trace.
    pub selected: Memo<Option<Ids>>,
    /// The last report on a kernel, whether or not it ran.
    pub outcome: RwSignal<Option<Shared<Outcome>>>,
    /// The last report in which this kernel ran.
    pub output: RwSignal<Option<Shared<Outcome>>>,
}

impl CurrentRun {
    pub fn new(current: &'static CurrentExperiment, connection: &'static Connection) -> Self {
        let reading = current.reading;
        let reruns = RwSignal::new(0);
        let runs = RwSignal::new_local(Runs::default());
        let trace = RwSignal::new(None::<Trace>);
        // A new selection or colour must not read the arguments again.
        let to_run = Memo::new(move |_| reading.with(|reading| (reading.settings.clone(), reading.kernel.clone())));
        let task = Memo::new(move |_| {
            let (settings, kernel) = &*to_run.read();
            let attempt = Attempt { reruns: reruns.get(), device: connection.generation() };
            let is_waiting = connection.is_connecting() || current.is_opening.get();
            (!is_waiting).then(|| Task::new(settings, kernel.as_ref(), connection.limits(), attempt))
        });
        let selected = Memo::new(move |_| {
            let trace = trace.read();
            let range = &trace.as_ref()?.range;
            let chosen = reading.read().item.and_then(|id| range.position_of_id(id));
            (range.item_count() > 0).then(|| chosen.unwrap_or_else(|| range.example_position()))
        });
        Self {
            current,
            connection,
            reruns,
            cancels: RwSignal::new(0),
            task,
            verdict: Memo::new(move |_| Some(runs.read().verdict(task.read().as_ref()?))),
            runs,
            is_current: Memo::new(move |_| {
                task.read().as_ref().is_some_and(|task| runs.read().current(task).is_some())
            }),
            fresh: Memo::new(move |_| task.read().as_ref().is_some_and(|task| runs.read().is_fresh(task))),
            progress: RwSignal::new(None),
            slow_loop: RwSignal::new(None),
            trace,
            selected,
            outcome: RwSignal::new(None),
            output: RwSignal::new(None),
        }
    }

    pub fn rerun(&self) {
        self.reruns.update(|count| *count += 1);
    }

    pub fn cancel(&self) {
        self.cancels.update(|count| *count += 1);
    }

    /// Progress that is not shown yet stays hidden.
    pub(super) fn advance_progress(&self, done: u32) {
        self.progress.update(|progress| {
            if progress.is_some() {
                *progress = Some(done);
            }
        });
    }

    pub fn plan(&self) -> Option<Plan> {
        self.verdict.read().as_ref()?.plan.clone()
    }

    /// The limits that judge the launch.
    pub fn limits(&self) -> Option<GroupLimits> {
        Some(self.current.settings()?.limits(self.connection.group_limits()))
    }

    /// What a size's field shows. CUDA has no NULL, and the sizes may have been given in another API's terms.
    pub fn size_text(&self, key: Key) -> String {
        let current = self.current;
        let launch = current.settings().map(|settings| settings.launch);
        let local = launch.and_then(|launch| launch.local).or_else(|| Some(self.plan()?.local()));
        match (key, launch, local) {
            (Key::Groups, Some(launch), Some(local)) if current.experiment.read().extent_key() != key => {
                let groups = (0..launch.axes()).map(|axis| launch.global[axis].div_ceil(local[axis].max(1)));
                write_sizes(&Vec::from_iter(groups))
            }
            (Key::Global, Some(launch), _) if current.experiment.read().extent_key() != key => {
                write_sizes(&launch.global[..launch.axes()])
            }
            (Key::Local, ..) if current.has_shader() => String::new(),
            (Key::Local, Some(launch), Some(local)) if current.counts_groups() && launch.local.is_none() => {
                write_sizes(&local[..launch.axes()])
            }
            _ => current.text(key),
        }
    }

    pub(super) fn wants(&self, task: &Task) -> bool {
        self.task.read().as_ref() == Some(task)
    }

    /// Looks at the run of the present experiment, if it has finished.
    pub fn with_finished<T>(&self, look: impl FnOnce(&Finished) -> Option<T>) -> Option<T> {
        let runs = self.runs.read();
        let last = runs.last()?;
        if self.is_current.get() { look(last) } else { None }
    }

    /// What the engine was asked for in the run of the present experiment, if that has finished.
    pub(super) fn finished_request(&self) -> Option<Arc<Request>> {
        self.with_finished(|finished| finished.task.request.clone()?.ok())
    }

    /// The last report on a kernel, unless the editor is empty.
    pub fn outcome_of_source(&self) -> Option<Shared<Outcome>> {
        let outcome = self.outcome.get()?;
        self.current.experiment.read().has_source().then_some(outcome)
    }

    /// The last result, unless it is drawn as stale.
    pub fn shown_output(&self) -> Option<Shared<Outcome>> {
        let output = self.output.get()?;
        (!self.looks_stale()).then_some(output)
    }

    /// The present kernel's result, if it ran.
    pub fn fresh_output(&self) -> Option<Shared<Outcome>> {
        let output = self.output.get()?;
        self.fresh.get().then_some(output)
    }

    /// Whether nothing is left to wait for: the experiment was refused, or has run.
    pub fn is_settled(&self) -> bool {
        // Both are read every time, so that the caller tracks both.
        let is_fresh = self.fresh.get();
        let is_refused = self.verdict.read().as_ref().is_some_and(|verdict| verdict.job.is_none());
        is_fresh || is_refused
    }

    /// Whether the results are of an earlier experiment. A quick run replaces them before that is worth saying.
    pub fn looks_stale(&self) -> bool {
        !self.fresh.get() && (self.connection.is_connecting() || self.is_settled() || self.progress.get().is_some())
    }

    /// Looks at the last trace and its selected item.
    pub fn with_selection<T>(&self, look: impl FnOnce(&Trace, Ids) -> Option<T>) -> Option<T> {
        let position = self.selected.get()?;
        look(self.trace.read().as_ref()?, position)
    }

    pub fn selected_id(&self) -> Option<Ids> {
        self.with_selection(|trace, position| Some(trace.range.id_at(position)))
    }
}
