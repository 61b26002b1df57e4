//! The engine's web workers. There are five, so that no other work holds up a run.

use leptos::prelude::*;
use ndrange_experiment::{Check, Experiment};
use ndrange_protocol::{Ask, Call, Reply};

use super::connection::Connection;
use super::outcome::{Outcome, Shared};
use super::worker::{Worker, unexpected};

/// Each starts when it is first called.
pub struct Workers {
    pub(super) connection: &'static Connection,
    /// It keeps the last run's history and checkpoints, and answers selections and steps back from those.
    pub(super) runs: Worker,
    /// Simulates a launch whose history was too large to keep.
    pub(super) inspections: Worker,
    /// Counts costs, and gets kernels ready to be timed.
    pub(super) costs: Worker,
    /// Does quick work, such as grading an answer and reading pasted text.
    pub quick: Worker,
    /// Checks a course and marks a class, which may take long.
    pub teaching: Worker,
}

impl Workers {
    pub fn new(connection: &'static Connection) -> Self {
        Self {
            connection,
            runs: Worker::new(),
            inspections: Worker::new(),
            costs: Worker::new(),
            quick: Worker::new(),
            teaching: Worker::new(),
        }
    }

    /// Calls the worker for quick work. The error is a sentence for the visitor.
    pub async fn ask<T>(&self, call: Call, answer_in: fn(Reply) -> Option<T>) -> Result<T, String> {
        answer_in(self.quick.ask(call).await?).ok_or_else(|| unexpected().message)
    }

    /// Runs another experiment than the one on screen on the simulator, without the checks.
    pub async fn simulate(&self, experiment: Experiment) -> Result<Shared<Outcome>, String> {
        let experiment = experiment.with_limits_spelled_out(untrack(|| self.connection.group_limits()));
        Ok(Outcome::of(self.quick.simulate(&experiment, Check::Never).await?.into()))
    }
}
