//! What the compiler says about a source.

use serde::{Deserialize, Serialize};

use crate::span::Span;

pub const MAX_SOURCE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Severity {
    /// A real compiler refuses this.
    Invalid,
    /// Valid code that this compiler does not take, or that is past one of its limits.
    Unsupported,
    Note,
}

/// What a diagnostic is about, for the code that acts on it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum DiagnosticKind {
    /// No variable has this name.
    Undeclared(String),
    /// No type or function has this name.
    UnknownName,
    /// A hole or an override of WGSL has no value.
    NeedsValue(String),
    /// A header that is not among the files.
    NeedsFile(String),
    /// It follows from an earlier error, and is never shown.
    Consequence,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub kind: DiagnosticKind,
    /// The reason, and where one is known, the remedy.
    pub message: String,
}

impl Span {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Invalid, span: self, kind: DiagnosticKind::Other, message: message.into() }
    }

    pub fn invalid<T>(self, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(self.error(message))
    }

    pub fn unknown<T>(self, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(Diagnostic { kind: DiagnosticKind::UnknownName, ..self.error(message) })
    }

    pub fn unsupported<T>(self, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(Diagnostic { severity: Severity::Unsupported, ..self.error(message) })
    }
}
