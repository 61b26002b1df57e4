//! Which run is current, and what is stale.
//!
//! The page always wants one task. Whatever was made for another is stale, so nothing needs to be invalidated by hand.

use std::rc::Rc;
use std::sync::Arc;

use ndrange_experiment::{EngineChoice, Job, KernelText, NotOnGpu, Problem, Settings, Verdict};
use ndrange_gpu_work::AdapterLimits;

use crate::report::Report;
use crate::request::Request;

/// Tells one try at the same work from another, so that work which has been done can be asked for again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attempt {
    /// How often the visitor or a script has asked to run again.
    pub reruns: u32,
    /// How many GPU devices the page has asked for.
    pub device: u32,
}

/// What an experiment asks to have done. Its colours and its selection play no part.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// The verdict on the launch alone, before any kernel is compiled.
    pub verdict: Verdict,
    /// `None` if only the ID recorder is to run.
    pub request: Option<Result<Arc<Request>, Problem>>,
    pub attempt: Attempt,
}

pub struct Finished {
    pub task: Task,
    /// `None` if the visitor has no kernel.
    pub report: Option<Rc<Report>>,
    /// Why the IDs were computed instead of recorded.
    pub not_on_gpu: Option<NotOnGpu>,
}

#[derive(Default)]
pub struct Runs {
    last: Option<Finished>,
    /// Counts the runs that have finished, so that one can be told from the next.
    count: u32,
    /// What the picture's records were made for.
    recorded: Option<(Job, Attempt)>,
}

impl Task {
    /// This is where a launch is judged.
    pub fn new(
        settings: &Result<Settings, Vec<Problem>>,
        kernel: Option<&KernelText>,
        adapter: Option<AdapterLimits>,
        attempt: Attempt,
    ) -> Self {
        let judge = if kernel.is_some() { Verdict::with_kernel } else { Verdict::of };
        let verdict = judge(settings, adapter.as_ref());
        let request = kernel.map(|text| {
            let source = text.unpacked()?;
            Ok(Arc::new(Request::judged(source, text, settings.clone().ok(), verdict.clone(), adapter)))
        });
        Self { verdict, request, attempt }
    }
}

impl Runs {
    /// The last run that finished, even if it is stale.
    pub fn last(&self) -> Option<&Finished> {
        self.last.as_ref()
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// `None` if `wanted` is still to run.
    pub fn current(&self, wanted: &Task) -> Option<&Finished> {
        self.last.as_ref().filter(|last| last.task == *wanted)
    }

    /// Keeps a run unless it was overtaken, and says whether it did.
    pub fn finish(&mut self, wanted: &Task, finished: Finished) -> bool {
        let is_wanted = finished.task == *wanted;
        if is_wanted {
            self.last = Some(finished);
            self.count += 1;
        }
        is_wanted
    }

    /// The verdict on `wanted`, with all that is known of it so far.
    pub fn verdict(&self, wanted: &Task) -> Verdict {
        let verdict = wanted.verdict.clone();
        let Some(job) = &verdict.job else { return verdict };
        let Some(finished) = self.current(wanted) else { return verdict };
        if let Some(report) = &finished.report {
            return report.verdict.clone();
        }
        match &finished.not_on_gpu {
            Some(reason) if job.engine == EngineChoice::Gpu => verdict.unsupported(reason),
            _ => verdict,
        }
    }

    /// Whether the picture is the result of `wanted`.
    pub fn is_fresh(&self, wanted: &Task) -> bool {
        self.current(wanted).is_some() && self.verdict(wanted).job.is_some()
    }

    /// Whether the picture already has these records, as after an edit that changed only the kernel.
    pub fn has_recorded(&self, job: &Job, attempt: Attempt) -> bool {
        self.recorded
            .as_ref()
            .is_some_and(|(recorded_job, recorded_attempt)| recorded_job == job && *recorded_attempt == attempt)
    }

    /// Notes that the picture was replaced, by one with these records or with none.
    pub fn set_recorded(&mut self, recorded: Option<(Job, Attempt)>) {
        self.recorded = recorded;
    }

    /// The picture's records were given up to make room, so its run must not pass for current again.
    pub fn forget(&mut self) {
        self.last = None;
        self.recorded = None;
    }
}
