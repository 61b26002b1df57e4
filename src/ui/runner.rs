//! Runs the latest request, one at a time. A run that is overtaken stops at its next batch.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_gpu::Recorder;
use ndrange_lab_core::experiment::{Job, NotOnGpu};
use ndrange_trace::{GpuError, Packing, Trace};

use super::browser::until;
use super::lab::{Finished, Lab, Request};
use super::{address, kernel_run};

/// The old records and the new together. The rest of 400 MiB is for read-back and drawing.
const RECORD_BUDGET_BYTES: u64 = 280 << 20;

const NOTICEABLE: Duration = Duration::from_millis(200);

pub fn start(lab: Lab) {
    spawn_local(async move {
        let mut recorder = None;
        loop {
            let is_new =
                move |request: &Request| lab.finished.read().as_ref().is_none_or(|done| done.request != *request);
            until(move || lab.request.read().as_ref().is_some_and(is_new)).await;
            if let Some(request) = lab.request.get_untracked() {
                let timer = set_timeout_with_handle(move || lab.progress.set(Some(0)), NOTICEABLE);
                run(lab, request, &mut recorder).await;
                timer.iter().for_each(TimeoutHandle::clear);
                lab.progress.set(None);
            }
        }
    });
}

async fn run(lab: Lab, request: Request, recorder: &mut Option<(u32, Recorder)>) {
    let [_, generation] = request.attempt;
    let is_wanted = || lab.request.read_untracked().as_ref() == Some(&request);
    let (mut kernel, mut job) = (None, request.job.clone());
    if job.own_kernel.is_some() {
        // The workbench will show this run in place of the last, even if an edit comes back to that one.
        lab.forget_kernel_run();
        let Some(outcome) = kernel_run::run(lab, &request).await.filter(|_| is_wanted()) else { return };
        let Some(ran) = outcome.verdict.job.clone() else {
            lab.finished.set(Some(Finished { request, not_on_gpu: None, kernel: Some(outcome) }));
            return;
        };
        // A kernel on the GPU does not note its IDs, so the recorder follows it with the same launch.
        job = Job { not_on_gpu: (!outcome.on_gpu).then_some(NotOnGpu::OwnKernel), ..ran };
        kernel = Some(outcome);
    }
    let recorded = match (&job.not_on_gpu, lab.connection.gpu()) {
        (Some(reason), _) => Err(reason.clone()),
        (None, None) => Err(NotOnGpu::NoGpu),
        (None, Some(gpu)) => {
            recorder.take_if(|(made_for, _)| *made_for != generation);
            let (_, recorder) = recorder.get_or_insert_with(|| (generation, Recorder::new(gpu)));
            make_room(lab, Packing::new(&[], job.arrival).bytes_for(job.range.item_count()));
            let proceed = |done| {
                lab.progress.update(|progress| *progress = progress.map(|_| done));
                is_wanted()
            };
            match recorder.record(&job.range, job.arrival, &proceed).await {
                Ok(trace) => Ok(trace),
                Err(GpuError::Lost) => return lab.connection.report_loss(generation),
                Err(error) => Err(NotOnGpu::Failed(error.to_string())),
            }
        }
    };
    if is_wanted() {
        let not_on_gpu = recorded.as_ref().err().cloned();
        lab.trace.set(Some(recorded.unwrap_or_else(|_| Trace::computed(job.range.clone()))));
        let has_guesses = kernel.is_some();
        lab.finished.set(Some(Finished { request, not_on_gpu, kernel }));
        if has_guesses {
            address::write(lab, false);
        }
    }
}

/// Gives up the old picture's records if the new ones would not fit beside them.
fn make_room(lab: Lab, bytes: u64) {
    let held = lab.trace.read_untracked().as_ref().and_then(|trace| Some(trace.recording.as_ref()?.bytes()));
    if held.unwrap_or(0) + bytes > RECORD_BUDGET_BYTES {
        lab.trace.update(|trace| *trace = trace.take().map(|trace| Trace::computed(trace.range)));
        lab.finished.set(None);
    }
}
