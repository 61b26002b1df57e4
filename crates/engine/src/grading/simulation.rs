//! How an answer and its reference are both run.

use ndrange_experiment::{Check, Experiment, Language};
use ndrange_protocol::{Failure, Observers, Reason, Report, Request};
use ndrange_simulator::Budget;

use crate::engine::Engine;
use crate::environment::Budgets;

/// Far more than a right answer takes, and little enough to refuse an endless loop at once.
const STEPS: Budget = Budget { group_steps: 1_000_000, launch_steps: 20_000_000 };

impl Engine {
    pub(super) fn simulate_for_grading(&mut self, request: &Request) -> Report {
        self.simulate(request, grading_budgets())
    }
}

pub fn grading_budgets() -> Budgets {
    Budgets { simulator: STEPS, ..Budgets::default() }
}

pub fn checked_request(launch: &Experiment, source: &str, history: bool) -> Request {
    Request { observers: Observers { check: Check::Always, history }, ..Request::for_source(launch, source, None) }
}

/// Whether an answer may take an unsigned type where the reference takes a signed one, or the other way round.
///
/// A student who comes from CUDA or WGSL may well write an unsigned type for a count, which changes no result.
pub fn may_change_signedness(language: Language) -> bool {
    match language {
        Language::OpenCl => false,
        Language::Cuda | Language::Wgsl => true,
    }
}

/// For a report on a kernel that did not run.
pub fn refusal_in(report: &Report) -> Failure {
    let line = report.verdict.problems.first().and_then(|problem| problem.line).map(|line| report.headers.name(line));
    Failure { line, ..Failure::new(Reason::Refused, report.verdict.reasons()) }
}
