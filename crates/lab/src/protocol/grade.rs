//! How an answer to an exercise fared.

use ndrange_launch::Ids;
use serde::{Deserialize, Serialize};

use crate::content::Reason;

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
    /// The first wrong element: its buffer and its index.
    pub element: Option<(String, u32)>,
    pub item: Option<Ids>,
}
