//! The experiment, and all that follows from it.

use std::rc::Rc;

use leptos::prelude::*;
use ndrange_course::{Content, Course};
use ndrange_experiment::{
    ArgumentMemory, Check, Experiment, KernelText, Key, Mode, Problem, Reading, Settings, Verdict, View,
};
use ndrange_launch::{GroupLimits, Ids, Plan};
use ndrange_protocol::{Ask, Attempt, Call, Finished, Reply, Runs, Task};
use ndrange_saved::Version;
use ndrange_source::{Headers, Line, NamedLine};
use ndrange_trace::Trace;

use super::address::Address;
use super::connection::Connection;
use super::courses::{Absence, Courses};
use super::ledger::Ledger;
use super::outcome::{Outcome, Shared};
use super::shelf::Shelf;
use super::worker::{Worker, Workers, unexpected};

pub struct Lab {
    pub(super) content: &'static Content,
    pub(super) shelf: &'static Shelf,
    pub(super) ledger: &'static Ledger,
    pub(super) courses: &'static Courses,
    /// The course that the experiment names. It is an empty one while there is an `absence`.
    pub course: RwSignal<&'static Course>,
    pub absence: RwSignal<Option<Absence>>,
    pub connection: Connection,
    pub(super) workers: StoredValue<Rc<Workers>, LocalStorage>,

    pub experiment: RwSignal<Experiment>,
    reading: Memo<Reading>,
    pub view: Memo<View>,
    pub mode: Memo<Option<Mode>>,
    /// Counts the experiments that were opened, as opposed to edited.
    pub openings: RwSignal<u32>,
    /// The saved kernel that an edit goes into.
    pub held: RwSignal<Option<Version>>,
    pub arguments: StoredValue<ArgumentMemory>,
    /// The number of launches and the shown one, when `arguments` was last brought up to date.
    pub(super) shown_launch: StoredValue<Option<(usize, usize)>>,
    pub headers: Memo<Headers>,
    /// Where the visitor last was in Explore, and in Code.
    pub(super) last_launch: StoredValue<Experiment>,
    pub(super) last_kernel: StoredValue<Option<(Experiment, Option<Version>)>>,
    /// The keys of the course that Learn showed last.
    pub(super) last_course: StoredValue<Experiment>,
    pub(super) address: Address,
    pub(super) last_keystroke: StoredValue<Option<(Key, f64)>>,

    pub reruns: RwSignal<u32>,
    /// Counts presses of Cancel.
    pub cancels: RwSignal<u32>,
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
    /// The launch that the page last chose for a kernel which the visitor brought, while the page may choose again.
    pub(super) chosen_launch: StoredValue<Option<Experiment>>,
    /// The last picture. Only this holds the trace, so that replacing it frees its records.
    pub trace: RwSignal<Option<Trace>>,
    pub selected: Memo<Option<Ids>>,
    /// The last report on a kernel, and the last one in which this kernel ran.
    pub outcome: RwSignal<Option<Shared<Outcome>>>,
    pub output: RwSignal<Option<Shared<Outcome>>>,
}

impl Lab {
    pub fn new(
        content: &'static Content,
        shelf: &'static Shelf,
        ledger: &'static Ledger,
        courses: &'static Courses,
    ) -> Self {
        let experiment = RwSignal::new(Experiment::default());
        let reading = Memo::new(move |_| experiment.with(Reading::of));
        let connection = Connection::new();
        let reruns = RwSignal::new(0);
        let runs = RwSignal::new_local(Runs::default());
        let trace = RwSignal::new(None::<Trace>);
        // A new selection or colour must not read the arguments again.
        let to_run = Memo::new(move |_| reading.with(|reading| (reading.settings.clone(), reading.kernel.clone())));
        let task = Memo::new(move |_| {
            let (settings, kernel) = &*to_run.read();
            let attempt = Attempt { reruns: reruns.get(), device: connection.generation() };
            (!connection.is_connecting()).then(|| Task::new(settings, kernel.as_ref(), connection.limits(), attempt))
        });
        let selected = Memo::new(move |_| {
            let trace = trace.read();
            let range = &trace.as_ref()?.range;
            let chosen = reading.read().item.and_then(|id| range.position_of_id(id));
            (range.item_count() > 0).then(|| chosen.unwrap_or_else(|| range.telling_position()))
        });
        Self {
            content,
            shelf,
            ledger,
            courses,
            course: RwSignal::new(&content.course),
            absence: RwSignal::new(None),
            connection,
            workers: StoredValue::new_local(Rc::default()),
            experiment,
            reading,
            view: Memo::new(move |_| experiment.read().view()),
            mode: Memo::new(move |_| experiment.read().mode()),
            openings: RwSignal::new(0),
            held: RwSignal::new(None),
            arguments: StoredValue::default(),
            shown_launch: StoredValue::default(),
            headers: Memo::new(move |_| experiment.read().headers()),
            last_launch: StoredValue::default(),
            last_kernel: StoredValue::new(None),
            last_course: StoredValue::default(),
            address: Address::default(),
            last_keystroke: StoredValue::new(None),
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
            chosen_launch: StoredValue::new(None),
            trace,
            selected,
            outcome: RwSignal::new(None),
            output: RwSignal::new(None),
        }
    }

    pub fn reading(&self) -> <Memo<Reading> as Read>::Value {
        // A view that reads a memo after one derived from it can miss a change (Leptos 0.8), but a signal always tells.
        self.experiment.track();
        self.reading.read()
    }

    pub fn text(&self, key: Key) -> String {
        self.experiment.read().get(key).into()
    }

    /// Such as `3`, or `3 of util.h`.
    pub fn line_name(&self, line: Line) -> NamedLine {
        self.headers.read_untracked().name(line)
    }

    /// A problem's message, after its line if it has one.
    pub fn located(&self, problem: &Problem) -> String {
        self.headers.read_untracked().at_line(problem.line, &problem.message)
    }

    pub fn source(&self) -> String {
        KernelText::of(&self.experiment.read()).unpacked().unwrap_or_default()
    }

    pub fn settings(&self) -> Option<Settings> {
        self.reading().settings.clone().ok()
    }

    pub fn plan(&self) -> Option<Plan> {
        self.verdict.read().as_ref()?.plan.clone()
    }

    pub fn adapter_limits(&self) -> Option<GroupLimits> {
        self.connection.limits().map(|limits| limits.group)
    }

    /// The limits that judge the launch.
    pub fn limits(&self) -> Option<GroupLimits> {
        Some(self.settings()?.limits(self.adapter_limits()))
    }

    pub(super) fn wants(&self, task: &Task) -> bool {
        self.task.read().as_ref() == Some(task)
    }

    /// Looks at the run of the present experiment, if it has finished.
    pub fn with_finished<T>(&self, look: impl FnOnce(&Finished) -> Option<T>) -> Option<T> {
        look(self.runs.read().last().filter(|_| self.is_current.get())?)
    }

    /// The present kernel's result, if it ran.
    pub fn fresh_output(&self) -> Option<Shared<Outcome>> {
        self.output.get().filter(|_| self.fresh.get())
    }

    /// Whether nothing is left to wait for: the experiment was refused, or has run.
    pub fn is_settled(&self) -> bool {
        self.fresh.get() | self.verdict.read().as_ref().is_some_and(|verdict| verdict.job.is_none())
    }

    /// Whether the results are of an earlier experiment. A quick run replaces them before that is worth saying.
    pub fn looks_stale(&self) -> bool {
        !self.fresh.get() && (self.connection.is_connecting() || self.is_settled() || self.progress.get().is_some())
    }

    /// Looks at the last picture and its selected item.
    pub fn with_selection<T>(&self, look: impl FnOnce(&Trace, Ids) -> Option<T>) -> Option<T> {
        let position = self.selected.get()?;
        look(self.trace.read().as_ref()?, position)
    }

    pub fn selected_id(&self) -> Option<Ids> {
        self.with_selection(|trace, position| Some(trace.range.id_at(position)))
    }

    pub fn rerun(&self) {
        self.reruns.update(|count| *count += 1);
    }

    /// Gives the engine work that holds up no run. The error is a sentence for the visitor.
    pub async fn errand<T>(&self, call: Call, answer_in: fn(Reply) -> Option<T>) -> Result<T, String> {
        answer_in(self.errands().ask(call).await?).ok_or_else(|| unexpected().message)
    }

    /// The engine for quick work beside a run.
    pub fn errands(&self) -> Rc<Worker> {
        self.workers.get_value().errands.clone()
    }

    /// The engine for a teacher's work, which may take long.
    pub fn teaching(&self) -> Rc<Worker> {
        self.workers.get_value().teaching.clone()
    }

    /// Runs another experiment than the page's own on the simulator, without the checks.
    pub async fn simulate(&self, experiment: Experiment) -> Result<Shared<Outcome>, String> {
        let experiment = experiment.with_limits_spelled_out(untrack(|| self.adapter_limits()));
        Ok(Outcome::of(self.errands().simulate(&experiment, Check::Never).await?.into()))
    }
}
