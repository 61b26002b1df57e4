//! Runs the latest task, one at a time. A run that is overtaken stops at its next batch.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures::future::join;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Code, Job, NotOnGpu, Problem, Status};
use ndrange_gpu::Recorder;
use ndrange_gpu_work::GpuError;
use ndrange_launch::MAX_ITEMS;
use ndrange_protocol::{Finished, Report, Task};
use ndrange_trace::{Packing, Trace};

use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::history::History;
use super::kernel_run::{KernelRunner, unanswered};
use super::outcome::Outcome;
use crate::ui::browser::timing::{unless, until};

/// The old records and the new together. The rest of 400 MiB is for read-back and drawing.
const RECORD_BUDGET_BYTES: u64 = 280 << 20;

const NOTICEABLE: Duration = Duration::from_millis(200);

/// What becomes of the picture.
enum Picture {
    /// It has the right records already, or else the task was refused.
    Kept,
    Recorded(Job, Box<Trace>),
    Computed(Job, NotOnGpu),
}

pub struct Runner {
    current: &'static CurrentExperiment,
    run: &'static CurrentRun,
    history: &'static History,
    kernel_runner: KernelRunner,
    /// With the number of the device that it was made for.
    recorder: Option<(u32, Recorder)>,
    /// The count of openings when the last run finished.
    last_opening: u32,
}

impl Runner {
    pub fn start(current: &'static CurrentExperiment, history: &'static History, kernel_runner: KernelRunner) {
        let run = kernel_runner.run;
        let mut runner = Self { current, run, history, kernel_runner, recorder: None, last_opening: 0 };
        spawn_local(async move {
            loop {
                until(move || run.task.read().as_ref().is_some_and(|task| run.runs.read().current(task).is_none()))
                    .await;
                if let Some(task) = run.task.get_untracked() {
                    runner.run_unless_cancelled(task).await;
                }
            }
        });
    }

    async fn run_unless_cancelled(&mut self, task: Task) {
        let run = self.run;
        let show_progress = move || run.progress.update(|progress| *progress = progress.or(Some(0)));
        let timer = set_timeout_with_handle(show_progress, NOTICEABLE);
        let cancels = run.cancels.get_untracked();
        let is_cancelled = until(move || run.cancels.get() != cancels);
        match unless(is_cancelled, self.run(&task)).await {
            Some(Some((report, picture))) => untrack(|| self.finish(task, report, picture)),
            // Another task has overtaken it.
            Some(None) => {}
            None => {
                let report =
                    unanswered(&task, Status::Stopped, Problem::new(Code::Cancelled, "The run was cancelled."));
                untrack(|| self.finish(task, Some(report), Picture::Kept));
            }
        }
        if let Ok(timer) = timer {
            timer.clear();
        }
        run.progress.set(None);
    }

    /// Makes the results current, unless another task is wanted by now.
    fn finish(&mut self, task: Task, report: Option<Report>, picture: Picture) {
        let run = self.run;
        let Some(wanted) = run.task.get() else { return };
        let not_on_gpu = if let Picture::Computed(_, reason) = &picture { Some(reason.clone()) } else { None };
        let report = report.map(Rc::new);
        if !run.runs.write().finish(&wanted, Finished { task, report: report.clone(), not_on_gpu }) {
            return;
        }
        match picture {
            Picture::Kept => {}
            Picture::Recorded(job, trace) => {
                run.runs.write().set_recorded(Some((job, wanted.attempt)));
                run.trace.set(Some(*trace));
            }
            Picture::Computed(job, _) => {
                run.runs.write().set_recorded(None);
                run.trace.set(Some(Trace::computed(job.range)));
            }
        }
        let opening = self.current.openings.get();
        let is_another_kernel = opening != self.last_opening;
        self.last_opening = opening;
        let outcome = report.clone().map(Outcome::of);
        // Through a typing mistake the last output stays, marked as stale, but another kernel's does not.
        if report.as_deref().is_some_and(Report::has_run) {
            run.output.set(outcome.clone());
        } else if is_another_kernel || report.is_none() {
            run.output.set(None);
        }
        run.outcome.set(outcome);
        if let Some(report) = report {
            self.kernel_runner.edits.follow_parameters(&report);
            self.history.write_address(false);
        }
    }

    /// `None` if it was overtaken.
    async fn run(&mut self, task: &Task) -> Option<(Option<Report>, Picture)> {
        let kernel_runner = self.kernel_runner;
        let planned = task.verdict.job.as_ref();
        let request = match &task.request {
            None => return Some((None, self.record(task, planned, &|| true).await?)),
            Some(Err(problem)) => {
                return Some((Some(unanswered(task, Status::Unreadable, problem.clone())), Picture::Kept));
            }
            Some(Ok(request)) => request,
        };
        // A kernel on the GPU does not note its IDs, so the recorder runs the same launch beside it.
        let needs_records = Cell::new(true);
        let kernel = async {
            let report = kernel_runner.run(task, request).await;
            let ran_as_planned =
                |report: &Report| report.not_on_gpu.is_none() && report.verdict.job.as_ref() == planned;
            needs_records.set(report.as_ref().is_some_and(ran_as_planned));
            report
        };
        let (report, picture) = join(kernel, self.record(task, planned, &|| needs_records.get())).await;
        let report = report?;
        let picture = match &report.verdict.job {
            None => Picture::Kept,
            Some(job) if report.not_on_gpu.is_some() => Picture::Computed(job.clone(), NotOnGpu::KernelSimulated),
            Some(_) if needs_records.get() => picture?,
            // The kernel has put its own local size in place of NULL.
            Some(job) => self.record(task, Some(job), &|| true).await?,
        };
        Some((Some(report), picture))
    }

    /// `None` if it was stopped, or the device was lost.
    async fn record(&mut self, task: &Task, job: Option<&Job>, is_needed: &dyn Fn() -> bool) -> Option<Picture> {
        let KernelRunner { run, connection, .. } = self.kernel_runner;
        let device = task.attempt.device;
        let Some(job) = job.filter(|job| !run.runs.read_untracked().has_recorded(job, task.attempt)) else {
            return Some(Picture::Kept);
        };
        if job.range.item_count() > MAX_ITEMS {
            return Some(Picture::Computed(job.clone(), NotOnGpu::TooManyToRecord));
        }
        let gpu = match (&job.not_on_gpu, connection.gpu()) {
            (None, Some(gpu)) => gpu,
            (reason, _) => return Some(Picture::Computed(job.clone(), reason.clone().unwrap_or(NotOnGpu::NoGpu))),
        };
        self.recorder.take_if(|(made_for, _)| *made_for != device);
        let (_, recorder) = self.recorder.get_or_insert_with(|| (device, Recorder::new(gpu)));
        make_room(run, Packing::new(&[], job.arrival).bytes_for(job.range.item_count()));
        let proceed = |done| {
            // Beside a kernel, it is the kernel's progress that counts.
            if task.request.is_none() {
                run.advance_progress(done);
            }
            is_needed() && untrack(|| run.wants(task))
        };
        match recorder.record(&job.range, job.arrival, &proceed).await {
            Ok(trace) => Some(Picture::Recorded(job.clone(), trace.into())),
            Err(GpuError::Stopped) => None,
            Err(GpuError::Lost) => {
                connection.report_loss(device);
                None
            }
            Err(error) => Some(Picture::Computed(job.clone(), NotOnGpu::Failed(error.to_string()))),
        }
    }
}

/// Gives up the old picture's records if the new ones would not fit beside them.
fn make_room(run: &CurrentRun, bytes: u64) {
    let old_bytes = run.trace.read_untracked().as_ref().and_then(|trace| Some(trace.recording.as_ref()?.bytes()));
    if old_bytes.unwrap_or(0) + bytes > RECORD_BUDGET_BYTES {
        run.trace.update(|trace| *trace = trace.take().map(|trace| Trace::computed(trace.range)));
        run.runs.write().forget();
    }
}
