//! Runs the visitor's kernel: the engine does it in a worker, and borrows the page's GPU.

use futures::FutureExt;
use leptos::prelude::*;
use ndrange_experiment::{Problem, Status};
use ndrange_gpu::LoadedSequence;
use ndrange_gpu_work::GpuError;
use ndrange_protocol::{Call, Reply, Report, Request, Task};
use ndrange_values::Bytes;

use super::lab::Lab;
use super::worker::{GpuWork, unexpected};
use crate::ui::browser::timing::{sleep, unless, until};

/// A run that an edit has overtaken gets this long to end by itself, since a new worker is slow to start.
pub(super) const GRACE_MS: u64 = 250;

/// The report on a kernel that the engine never answered for.
pub fn unanswered(task: &Task, status: Status, problem: Problem) -> Report {
    Report::new(task.verdict.clone().overruled(status, problem, None))
}

/// `None` if an edit overtook the run.
pub async fn run(lab: &'static Lab, task: &Task, request: &Request) -> Option<Report> {
    let own = task.clone();
    let overtaken = until(move || !lab.wants(&own)).shared();
    lab.slow_loop.set(None);
    let on_news = |news| match news {
        Reply::Progress(done) => lab.progress.set(Some(done)),
        Reply::SlowLoop(line) => lab.slow_loop.set(Some(line)),
        _ => {}
    };
    let on_gpu = async |work: GpuWork| {
        // Nothing waits for a shader that is still compiling.
        let outputs = unless(overtaken.clone(), run_on_gpu(lab, &work)).await.unwrap_or(Err(GpuError::Stopped));
        if outputs.as_ref().is_err_and(|error| *error == GpuError::Lost) {
            lab.connection.report_loss(task.attempt.device);
        }
        work.answered_with(outputs)
    };
    let workers = lab.workers.get_value();
    let call = async {
        if untrack(|| lab.may_choose_launch())
            && let Ok(Reply::Suited(Some(launch))) = workers.runs.call_quietly(Call::SuitLaunch(request.clone())).await
            && untrack(|| lab.wants(task) && lab.choose_launch(&launch))
        {
            return None;
        }
        Some(workers.runs.call(Call::Run(request.clone()), on_news, on_gpu).await)
    };
    let abandoned = overtaken.clone().then(|()| sleep(GRACE_MS));
    match unless(abandoned, call).await?? {
        // The run may have been cut short, even if the edit has been taken back since.
        _ if overtaken.peek().is_some() => None,
        Ok(Reply::Ran(report)) => Some(*report),
        other => Some(unanswered(task, Status::Unsupported, other.err().unwrap_or_else(unexpected))),
    }
}

/// A call to the worker for costs, which may borrow the GPU as a run does.
pub(super) async fn ask_about_cost(lab: &'static Lab, call: Call) -> Result<Reply, Problem> {
    let on_gpu = async |work: GpuWork| {
        let outputs = run_on_gpu(lab, &work).await;
        work.answered_with(outputs)
    };
    lab.workers.get_value().costs.call(call, |_| {}, on_gpu).await
}

async fn run_on_gpu(lab: &'static Lab, work: &GpuWork) -> Result<Vec<Vec<Bytes>>, GpuError> {
    let proceed = |done| {
        if done > 0 {
            lab.progress.update(|progress| *progress = progress.map(|_| done));
        }
        true
    };
    let gpu = lab.connection.gpu().ok_or(GpuError::NoAdapter)?;
    match work {
        GpuWork::Program(program) => Ok(vec![gpu.run(program, &proceed).await?]),
        GpuWork::Sequence(sequence, stops) => {
            LoadedSequence::new(gpu, sequence.clone()).await?.run(stops, &|_| true).await
        }
    }
}
