//! A remark on a run that still counts as having run.

use ndrange_experiment::Suggestion;
use ndrange_source::Line;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// Scripts depend on the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum NoteCode {
    UnusedAxis,
    NoId,
    GuessedLength,
    NothingWritten,
    FewItemsWork,
    Warning,
    GpuAccuracy,
    BrowsersRefuse,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Note {
    pub code: NoteCode,
    pub message: String,
    pub line: Option<Line>,
    pub fix: Option<Suggestion>,
}

impl Note {
    pub fn new(code: NoteCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), line: None, fix: None }
    }

    /// Whether it changes how the rest is to be read, as a guess does that may be the cause of a finding.
    pub fn comes_first(&self) -> bool {
        !matches!(self.code, NoteCode::Warning | NoteCode::GpuAccuracy)
    }
}
