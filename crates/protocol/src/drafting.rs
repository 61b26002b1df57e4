//! What passes between a course's editor and the engine, when an exercise is drafted or put to the test.

use ndrange_experiment::Experiment;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Drafting {
    pub experiment: Experiment,
    /// The functions that a hint may name.
    pub builtins: Vec<String>,
    pub has_budget: bool,
}

/// A wrong answer that an exercise lets through.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Doubt {
    /// Within the reference.
    pub line: Option<u32>,
    pub message: String,
}
