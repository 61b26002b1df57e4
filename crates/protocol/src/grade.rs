//! How an answer to an exercise fared.

use ndrange_launch::Ids;
use serde::{Deserialize, Serialize};

use crate::rubric::Reason;

/// Of one launch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Grade {
    /// Without the source.
    pub link: String,
    pub title: String,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Failure {
    pub reason: Reason,
    pub message: String,
    /// In the source, where the failure has one.
    pub line: Option<u32>,
    /// The first wrong element: its buffer and its index.
    pub element: Option<(String, u32)>,
    pub item: Option<Ids>,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), line: None, element: None, item: None }
    }

    /// Whether it would be the same on any launch.
    pub fn is_of_the_source(&self) -> bool {
        matches!(self.reason, Reason::Refused | Reason::Signature)
    }
}

/// The first launch that fails, by its place. `None` if the answer is right.
pub fn first_failure(grades: &[Grade]) -> Option<(usize, &Failure)> {
    grades.iter().enumerate().find_map(|(place, grade)| Some((place, grade.failure.as_ref()?)))
}
