//! How an answer to an exercise fared.

use ndrange_launch::Ids;
use ndrange_source::NamedLine;
use serde::{Deserialize, Serialize};

use crate::rubric::Reason;

/// How an answer fared on one launch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Grade {
    /// The launch as a link, without the source.
    pub link: String,
    pub title: String,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Failure {
    pub reason: Reason,
    /// What went wrong, without its line.
    pub cause: String,
    /// In the source, where the failure has one.
    pub line: Option<NamedLine>,
    /// The budget that was broken, by its index in the rubric.
    pub budget: Option<usize>,
    /// The first wrong element: its buffer and its index.
    pub element: Option<(String, u32)>,
    pub item: Option<Ids>,
}

impl Failure {
    pub fn new(reason: Reason, cause: impl Into<String>) -> Self {
        Self { reason, cause: cause.into(), line: None, budget: None, element: None, item: None }
    }

    /// For the student. A finding speaks of "this barrier" or "this assertion", so it starts with its line.
    pub fn message(&self) -> String {
        match (self.reason, &self.line) {
            (Reason::Finding(_), Some(line)) => format!("Line {line}: {}", self.cause),
            _ => self.cause.clone(),
        }
    }

    /// Whether it would be the same on any launch.
    pub fn is_of_the_source(&self) -> bool {
        matches!(self.reason, Reason::Refused | Reason::Signature)
    }
}

/// The first launch that fails, with its index. `None` if the answer is right.
pub fn first_failure(grades: &[Grade]) -> Option<(usize, &Failure)> {
    grades.iter().enumerate().find_map(|(index, grade)| Some((index, grade.failure.as_ref()?)))
}
