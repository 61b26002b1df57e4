//! The page's state. The experiment is the source; nearly all else is derived from it.

use std::rc::Rc;

use leptos::prelude::*;
use ndrange_lab_core::content::Content;
use ndrange_lab_core::experiment::{Experiment, Key, Reading, Settings, Suggestion, Verdict};
use ndrange_lab_core::runs::{Attempt, Finished, Runs, Task};
use ndrange_launch::{GroupLimits, Ids, Sizes, write_sizes};
use ndrange_trace::{Trace, Truth};

use super::address::{self, Address};
use super::connection::Connection;
use super::worker::Workers;

/// Keystrokes in one field make one history entry, until a pause this long.
const TYPING_PAUSE_MS: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Lab {
    pub content: &'static Content,
    pub experiment: RwSignal<Experiment>,
    pub reading: Memo<Reading>,
    pub connection: Connection,
    pub workers: StoredValue<Rc<Workers>, LocalStorage>,
    /// `None` until the adapter's limits are known.
    pub verdict: Memo<Option<Verdict>>,
    pub reruns: RwSignal<u32>,
    /// Counts presses of Cancel.
    pub cancels: RwSignal<u32>,
    /// `None` until the adapter's limits are known.
    pub task: Memo<Option<Task>>,
    pub runs: RwSignal<Runs, LocalStorage>,
    /// The last picture. Only this holds the trace, so that replacing it frees its records.
    pub trace: RwSignal<Option<Trace>>,
    /// Whether `trace` is the result of the present experiment.
    pub fresh: Memo<bool>,
    /// Items recorded so far, once a run has taken long enough to be noticed.
    pub progress: RwSignal<Option<u32>>,
    pub selected: Memo<Option<Ids>>,
    /// The global IDs of the items that the workbench points at.
    pub marked: RwSignal<Vec<Sizes>>,
    pub marked_truth: RwSignal<Truth>,
    /// Keeps the editor open while it is empty.
    pub wants_editor: RwSignal<bool>,
    address: StoredValue<Address>,
    last_keystroke: StoredValue<Option<(Key, f64)>>,
}

impl Lab {
    pub fn new(content: &'static Content) -> Self {
        let experiment = RwSignal::new(content.attach(Experiment::from_link(&address::fragment())));
        let reading = Memo::new(move |_| experiment.with(Reading::of));
        let connection = Connection::new();
        let (reruns, runs, trace) =
            (RwSignal::new(0), RwSignal::new_local(Runs::default()), RwSignal::new(None::<Trace>));
        // A new selection or colour must not read the arguments again.
        let to_run = Memo::new(move |_| reading.with(|reading| (reading.settings.clone(), reading.kernel.clone())));
        let task = Memo::new(move |_| {
            let (settings, kernel) = &*to_run.read();
            let attempt = Attempt { reruns: reruns.get(), device: connection.generation() };
            (!connection.is_connecting()).then(|| Task::new(settings, kernel.as_ref(), connection.limits(), attempt))
        });
        let verdict = Memo::new(move |_| Some(runs.read().verdict(task.read().as_ref()?)));
        let fresh = Memo::new(move |_| task.read().as_ref().is_some_and(|task| runs.read().is_fresh(task)));
        let selected = Memo::new(move |_| {
            let trace = trace.read();
            let range = &trace.as_ref()?.range;
            let chosen = reading.read().item.and_then(|id| range.position_of_id(id));
            (range.item_count() > 0).then(|| chosen.unwrap_or_else(|| range.telling_position()))
        });
        Self {
            experiment,
            reading,
            connection,
            verdict,
            reruns,
            content,
            workers: StoredValue::new_local(Rc::default()),
            cancels: RwSignal::new(0),
            task,
            runs,
            trace,
            fresh,
            progress: RwSignal::new(None),
            selected,
            marked: RwSignal::default(),
            marked_truth: RwSignal::new(Truth::Modelled),
            wants_editor: RwSignal::new(false),
            address: StoredValue::default(),
            last_keystroke: StoredValue::new(None),
        }
    }

    pub fn follow_address(self) {
        address::follow(self.address, move |link| {
            self.wants_editor.set(false);
            self.experiment.set(self.content.attach(Experiment::from_link(link)));
        });
    }

    pub fn wants(self, task: &Task) -> bool {
        self.task.read().as_ref() == Some(task)
    }

    /// Looks at the run of the present experiment, if it has finished.
    pub fn with_finished<T>(self, look: impl FnOnce(&Finished) -> Option<T>) -> Option<T> {
        look(self.runs.read().current(self.task.read().as_ref()?)?)
    }

    /// Whether nothing is left to wait for: the experiment was refused, or has run.
    pub fn is_settled(self) -> bool {
        self.verdict.read().as_ref().is_some_and(|verdict| verdict.job.is_none()) || self.fresh.get()
    }

    /// Whether the picture is of an earlier experiment. A quick run replaces it before that is worth saying.
    pub fn looks_stale(self) -> bool {
        !self.fresh.get() && (self.task.read().is_none() || self.is_settled() || self.progress.get().is_some())
    }

    pub fn text(self, key: Key) -> String {
        self.experiment.read().get(key).into()
    }

    pub fn settings(self) -> Option<Settings> {
        self.reading.read().settings.clone().ok()
    }

    /// The limits that judge the launch.
    pub fn limits(self) -> Option<GroupLimits> {
        Some(self.settings()?.limits(self.connection.adapter().map(|adapter| adapter.limits.group)))
    }

    /// Looks at the last picture and its selected item.
    pub fn with_selection<T>(self, look: impl FnOnce(&Trace, Ids) -> Option<T>) -> Option<T> {
        let position = self.selected.get()?;
        look(self.trace.read().as_ref()?, position)
    }

    pub fn replace(self, mut experiment: Experiment) {
        self.wants_editor.set(false);
        self.change(true, |current| {
            // Presenting and embedding outlast the experiment.
            if experiment.get(Key::Mode).is_empty() {
                experiment.set(Key::Mode, current.get(Key::Mode));
            }
            *current = experiment;
        });
    }

    pub fn set(self, key: Key, text: impl Into<String>) {
        self.change(true, |experiment| experiment.set(key, text));
    }

    pub fn accept(self, suggestion: &Suggestion) {
        self.change(true, |experiment| experiment.apply(suggestion));
    }

    pub fn type_into(self, key: Key, text: String) {
        let now = js_sys::Date::now();
        let continues =
            self.last_keystroke.get_value().is_some_and(|(last, at)| last == key && now - at < TYPING_PAUSE_MS);
        self.change(!continues, |experiment| experiment.set(key, text));
        self.last_keystroke.set_value(Some((key, now)));
    }

    pub fn select(self, position: Ids) {
        let id = self
            .trace
            .read_untracked()
            .as_ref()
            .map(|Trace { range, .. }| write_sizes(&range.id_at(position).map(u64::from)[..range.dim()]));
        if let Some(id) = id {
            self.change(false, |experiment| experiment.set(Key::Item, id));
        }
    }

    pub fn rerun(self) {
        self.reruns.update(|count| *count += 1);
    }

    pub fn change(self, new_history_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        self.last_keystroke.set_value(None);
        self.experiment.update(|experiment| {
            edit(experiment);
            *experiment = self.content.attach(std::mem::take(experiment));
        });
        untrack(|| self.write_address(new_history_entry));
    }

    pub fn write_address(self, new_history_entry: bool) {
        let mut experiment = self.experiment.get();
        let unguessed = experiment.link();
        // Guesses may change from release to release, so the link spells them out.
        if self.fresh.get()
            && experiment.get(Key::Args).is_empty()
            && let Some(guesses) = self.with_finished(|finished| Some(finished.report.as_ref()?.arguments_text()))
        {
            experiment.set(Key::Args, guesses);
        }
        // In a frame, history entries would pile up in the host page's Back button.
        let new_entry = new_history_entry && experiment.get(Key::Mode) != "embed";
        address::write(self.address, &experiment.link(), unguessed, new_entry);
    }
}
