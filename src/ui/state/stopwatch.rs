//! Times the visitor's kernel on their GPU, when they ask.

use std::cell::Cell;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_cost::{Goal, Timing};
use ndrange_course::Show;
use ndrange_experiment::{Code, Experiment, Key, NotOnGpu, Problem, Status};
use ndrange_gpu::{TimerOptions, time_kernels};
use ndrange_gpu_work::GpuError;
use ndrange_protocol::{Call, Reply, TimedKernels, Untimed};

use super::connection::Connection;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::kernel_run::ask_about_cost;
use super::studies::Studies;
use super::worker::unexpected;
use super::workers::Workers;
use crate::ui::browser::timing::{unless, until};

/// They cannot change a time.
const IRRELEVANT_KEYS: [Key; 17] = [
    Key::Origins,
    Key::Item,
    Key::Colour,
    Key::ShownAs,
    Key::ShownWidth,
    Key::Mode,
    Key::Report,
    Key::View,
    Key::Saved,
    Key::Check,
    Key::Profile,
    Key::SubgroupWidth,
    Key::SectorBytes,
    Key::Card,
    Key::Registers,
    Key::Units,
    Key::Guessed,
];

#[derive(Clone, PartialEq)]
struct Attempt {
    goal: Goal,
    /// What was timed, as `subject` gives it.
    subject: Experiment,
    result: Result<Timing, Problem>,
}

pub struct Stopwatch {
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    connection: &'static Connection,
    workers: &'static Workers,
    run: &'static CurrentRun,
    studies: &'static Studies,
    /// What is being timed, and the per cent of it that is done.
    pub running: RwSignal<Option<(Goal, u32)>>,
    /// Counts starts and cancels: a timing goes on only while this is as it was at its start.
    turn: RwSignal<u32>,
    last: RwSignal<Option<Attempt>>,
    wants_stored: RwSignal<bool>,
}

impl Stopwatch {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        connection: &'static Connection,
        workers: &'static Workers,
        run: &'static CurrentRun,
        studies: &'static Studies,
    ) -> Self {
        let last = RwSignal::new(None);
        let wants_stored = RwSignal::new(false);
        Effect::new(move || {
            current.openings.track();
            last.set(None);
            wants_stored.set(false);
        });
        Self {
            current,
            current_course,
            connection,
            workers,
            run,
            studies,
            running: RwSignal::new(None),
            turn: RwSignal::new(0),
            last,
            wants_stored,
        }
    }

    /// The experiment without what cannot change its time. A sweep holds for every local size.
    fn subject(&self, goal: Goal) -> Experiment {
        let mut experiment = self.current.experiment.read().without_lesson();
        experiment.release_guesses();
        experiment = experiment.without(&IRRELEVANT_KEYS);
        if goal == Goal::Sweep { experiment.without(&[Key::Local, Key::Baseline]) } else { experiment }
    }

    /// Whether this adapter's times would say anything about a GPU.
    pub fn has_real_gpu(&self) -> bool {
        self.connection.adapter().is_some_and(|adapter| !adapter.software)
    }

    /// That of the open lesson step, unless the visitor has changed its kernel or its size.
    fn stored(&self) -> Option<(Goal, Timing)> {
        let course = self.current_course.course.get();
        let experiment = self.current.experiment.read();
        let step = course.step(course.place_of(&experiment)?);
        let Show::Timed(goal) = step.show else { return None };
        let is_changed = [Key::Source, Key::Global, Key::Baseline].iter().any(|&key| experiment.gives(key))
            || (goal != Goal::Sweep && experiment.gives(Key::Local));
        if is_changed {
            return None;
        }
        Some((goal, step.stored_timing.clone()?))
    }

    pub fn show_stored(&self) {
        self.cancel();
        self.wants_stored.set(true);
    }

    /// The last result, or a lesson's stored one, if it is of the present kernel.
    pub fn result(&self) -> Option<(Goal, Result<Timing, Problem>)> {
        if self.wants_stored.get() {
            return self.stored().map(|(goal, timing)| (goal, Ok(timing)));
        }
        let last = self.last.get()?;
        (last.subject == self.subject(last.goal)).then_some((last.goal, last.result))
    }

    pub fn is_outdated(&self) -> bool {
        self.last.read().is_some() && self.result().is_none()
    }

    pub fn cancel(&self) {
        self.turn.update(|turn| *turn += 1);
        self.running.set(None);
    }

    /// An edit ends it, since the run that follows would share the GPU.
    pub fn start(&'static self, goal: Goal) {
        self.cancel();
        self.studies.cancel();
        let Self { current, current_course, run, .. } = *self;
        let turn = self.turn.get_untracked();
        let subject = untrack(|| self.subject(goal));
        self.wants_stored.set(false);
        self.last.set(None);
        self.running.set(Some((goal, 0)));
        spawn_local(async move {
            let at_start = subject.clone();
            let ended = until(move || self.turn.get() != turn || self.subject(goal) != at_start);
            let timing = async {
                until(move || run.is_settled()).await;
                let experiment = current_course.course.get_untracked().for_timing(&current.experiment.get_untracked());
                self.time(goal, &experiment, &|percent| self.running.set(Some((goal, percent)))).await
            };
            let result = unless(ended, timing).await;
            if self.turn.get_untracked() == turn {
                self.running.set(None);
                self.last.set(result.map(|result| Attempt {
                    goal,
                    subject,
                    result: result.map_err(|(_, problem)| problem),
                }));
            }
        });
    }

    /// Changes nothing on the page. `on_progress` is told the per cent that is done.
    pub async fn time(
        &'static self,
        goal: Goal,
        experiment: &Experiment,
        on_progress: &dyn Fn(u32),
    ) -> Result<Timing, Untimed> {
        let connection = self.connection;
        until(move || !connection.is_connecting()).await;
        let gpu = connection.gpu().ok_or((Status::Unsupported, NotOnGpu::NoGpu.problem()))?;
        let generation = untrack(|| connection.generation());
        let call = Call::prepare_timing(goal, experiment, untrack(|| connection.limits()))
            .map_err(|problem| (Status::Unreadable, problem))?;
        let TimedKernels { kernels, timing } = match ask_about_cost(self.workers, self.run, call).await {
            Ok(Reply::TimingPrepared(timed)) => timed?,
            other => return Err((Status::Unsupported, other.err().unwrap_or_else(unexpected))),
        };
        // Drawing takes GPU time too, so the bar moves only in tenths.
        let shown = Cell::new(0);
        let observer = |progress: f64| {
            let percent = (progress * 10.0) as u32 * 10;
            if shown.replace(percent) != percent {
                on_progress(percent);
            }
            true
        };
        let times = time_kernels(gpu, &kernels, TimerOptions::default(), &observer).await.map_err(|error| {
            if error == GpuError::Lost {
                connection.report_loss(generation);
            }
            (Status::Unsupported, Problem::new(Code::GpuFailed, error.to_string()))
        })?;
        Ok(Timing { times: Some(times), ..timing })
    }
}
