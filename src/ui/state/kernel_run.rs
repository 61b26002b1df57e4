//! Runs the visitor's kernel: the engine does it in a worker, and borrows the page's GPU.

use futures::FutureExt;
use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Problem, Status, View};
use ndrange_gpu::LoadedSequence;
use ndrange_gpu_work::GpuError;
use ndrange_protocol::{Call, Reply, Report, Request, Task};
use ndrange_values::Bytes;

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::paste::Paste;
use super::worker::{GpuWork, unexpected};
use super::workers::Workers;
use crate::ui::browser::timing::{sleep, unless, until};

/// A run that an edit has overtaken gets this long to end by itself, since a new worker is slow to start.
pub(super) const GRACE_MS: u64 = 250;

/// The report on a kernel that the engine never answered for.
pub fn unanswered(task: &Task, status: Status, problem: Problem) -> Report {
    Report::new(task.verdict.clone().overruled(status, problem, None))
}

#[derive(Clone, Copy)]
pub struct KernelRunner {
    pub current: &'static CurrentExperiment,
    pub connection: &'static Connection,
    pub workers: &'static Workers,
    pub run: &'static CurrentRun,
    pub paste: &'static Paste,
    pub edits: &'static Edits,
}

impl KernelRunner {
    /// `None` if an edit overtook the run.
    pub async fn run(self, task: &Task, request: &Request) -> Option<Report> {
        let Self { connection, workers, run, .. } = self;
        let started = task.clone();
        let overtaken = until(move || !run.wants(&started)).shared();
        run.slow_loop.set(None);
        let on_news = |news| match news {
            Reply::Progress(done) => run.progress.set(Some(done)),
            Reply::SlowLoop(line) => run.slow_loop.set(Some(line)),
            _ => {}
        };
        let on_gpu = async |work: GpuWork| {
            // Nothing waits for a shader that is still compiling.
            let outputs = unless(overtaken.clone(), run_on_gpu(connection, run, &work)).await;
            let outputs = outputs.unwrap_or(Err(GpuError::Stopped));
            if matches!(outputs, Err(GpuError::Lost)) {
                connection.report_loss(task.attempt.device);
            }
            work.answered_with(outputs)
        };
        let call = async {
            // Pasted host code may bring the launch, and a run under another would only mislead.
            until(move || self.paste.texts_being_read.get() == 0).await;
            self.settle_launch(task).await;
            if !untrack(|| run.wants(task)) {
                return None;
            }
            Some(workers.runs.call(Call::Run(request.clone()), on_news, on_gpu).await)
        };
        let abandoned = overtaken.clone().then(|()| sleep(GRACE_MS));
        let reply = unless(abandoned, call).await??;
        // The run may have been cut short, even if the edit has been taken back since.
        if overtaken.peek().is_some() {
            return None;
        }
        match reply {
            Ok(Reply::Ran(report)) => Some(*report),
            other => Some(unanswered(task, Status::Unsupported, other.err().unwrap_or_else(unexpected))),
        }
    }

    /// Takes the launch from the source's host code, and guesses what is still open. Another launch makes another task.
    async fn settle_launch(self, task: &Task) {
        let Self { current, connection, workers, run, edits, .. } = self;
        if current.view.get_untracked() != View::Code {
            return;
        }
        // The engine is not shown the present launch, so that one guess cannot lead to the next.
        let ask = async |call: fn(Request) -> Call, experiment: Experiment| {
            let request = Request::of(&experiment.without(&Key::OF_LAUNCH), untrack(|| connection.limits())).ok()?;
            let reply = workers.runs.call_quietly(call(request)).await.ok()?;
            untrack(|| run.wants(task)).then_some(reply)
        };
        let mut stated = None;
        if current.experiment.read_untracked().follows_host_code()
            && let Some(Reply::LaunchRead(launch)) = ask(Call::ReadLaunch, current.experiment.get_untracked()).await
        {
            stated = launch;
        }
        // The visitor may select an item while the engine is asked, so the experiment is read anew each time.
        let with_stated = || match &stated {
            Some(stated) => current.experiment.get_untracked().with_host_code(stated),
            None => current.experiment.get_untracked(),
        };
        let mut suited = None;
        if with_stated().wants_launch_guess()
            && let Some(Reply::LaunchGuessed(launch)) = ask(Call::GuessLaunch, with_stated()).await
        {
            suited = launch;
        }
        let mut settled = with_stated();
        if suited.is_some() && settled.wants_launch_guess() {
            settled = settled.with_guessed_launch(suited.as_ref());
        }
        if untrack(|| run.wants(task)) && settled != *current.experiment.read_untracked() {
            edits.amend(settled);
        }
    }
}

/// A call to the worker for costs, which may borrow the GPU as a run does.
pub(super) async fn ask_about_cost(workers: &Workers, run: &CurrentRun, call: Call) -> Result<Reply, Problem> {
    let on_gpu = async |work: GpuWork| {
        let outputs = run_on_gpu(workers.connection, run, &work).await;
        work.answered_with(outputs)
    };
    workers.costs.call(call, |_| {}, on_gpu).await
}

async fn run_on_gpu(connection: &Connection, run: &CurrentRun, work: &GpuWork) -> Result<Vec<Vec<Bytes>>, GpuError> {
    let proceed = |done| {
        if done > 0 {
            run.advance_progress(done);
        }
        true
    };
    let gpu = connection.gpu().ok_or(GpuError::NoAdapter)?;
    match work {
        GpuWork::Program(program) => Ok(vec![gpu.run(program, &proceed).await?]),
        GpuWork::Sequence(sequence, stops) => {
            LoadedSequence::new(gpu, sequence.clone()).await?.run(stops, &|_| true).await
        }
    }
}
