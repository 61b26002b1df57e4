//! The page's state. The experiment is the source; nearly all else is derived from it.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{Engine, Experiment, Job, Key, NotOnGpu, Reading, Settings, Suggestion, Verdict};
use ndrange_launch::{GroupLimits, Ids, Sizes, write_sizes};
use ndrange_trace::{Trace, Truth};

use super::address::{self, Address};
use super::connection::Connection;
use super::kernel_run::KernelOutcome;

/// Keystrokes in one field make one history entry, until a pause this long.
const TYPING_PAUSE_MS: f64 = 1000.0;

/// A job, and the attempt at it: a rerun or a new device makes a new request.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub job: Job,
    pub attempt: [u32; 2],
}

#[derive(Clone, PartialEq)]
pub struct Finished {
    pub request: Request,
    pub not_on_gpu: Option<NotOnGpu>,
    pub kernel: Option<KernelOutcome>,
}

#[derive(Clone, Copy)]
pub struct Lab {
    pub experiment: RwSignal<Experiment>,
    pub reading: Memo<Reading>,
    pub connection: Connection,
    /// `None` until the adapter's limits are known.
    pub verdict: Memo<Option<Verdict>>,
    pub reruns: RwSignal<u32>,
    pub request: Memo<Option<Request>>,
    pub finished: RwSignal<Option<Finished>>,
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
    pub address: StoredValue<Address>,
    last_keystroke: StoredValue<Option<(Key, f64)>>,
}

impl Lab {
    pub fn new(experiment: Experiment) -> Self {
        let experiment = RwSignal::new(experiment);
        let reading = Memo::new(move |_| experiment.with(Reading::of));
        let connection = Connection::new();
        let (reruns, finished, trace) =
            (RwSignal::new(0), RwSignal::new(None::<Finished>), RwSignal::new(None::<Trace>));
        let judged = Memo::new(move |_| {
            let limits = connection.adapter().map(|adapter| adapter.limits);
            (!connection.is_connecting()).then(|| Verdict::of(&reading.read().settings, limits.as_ref()))
        });
        let request = Memo::new(move |_| {
            let job = judged.read().as_ref()?.job.clone()?;
            Some(Request { job, attempt: [reruns.get(), connection.generation()] })
        });
        let answer = move || finished.get().filter(|finished| Some(&finished.request) == request.read().as_ref());
        let verdict = Memo::new(move |_| match answer() {
            Some(Finished { kernel: Some(outcome), .. }) => Some(outcome.verdict),
            Some(Finished { request, not_on_gpu: Some(reason), .. }) if request.job.engine == Engine::Gpu => {
                judged.get().map(|verdict| verdict.unsupported(&reason))
            }
            _ => judged.get(),
        });
        let fresh = Memo::new(move |_| {
            answer().is_some() && verdict.read().as_ref().is_some_and(|verdict| verdict.job.is_some())
        });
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
            request,
            finished,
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

    /// Whether nothing is left to wait for: the experiment was refused, or has run.
    pub fn is_settled(self) -> bool {
        self.verdict.read().as_ref().is_some_and(|verdict| verdict.job.is_none()) || self.fresh.get()
    }

    /// Whether the picture is of an earlier experiment. A quick run replaces it before that is worth saying.
    pub fn looks_stale(self) -> bool {
        !self.fresh.get() && (self.request.read().is_none() || self.is_settled() || self.progress.get().is_some())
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

    pub fn forget_kernel_run(self) {
        self.finished.maybe_update(|finished| finished.take_if(|finished| finished.kernel.is_some()).is_some());
    }

    pub fn rerun(self) {
        self.reruns.update(|count| *count += 1);
    }

    pub fn change(self, new_history_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        self.last_keystroke.set_value(None);
        self.experiment.update(edit);
        address::write(self, new_history_entry);
    }
}
