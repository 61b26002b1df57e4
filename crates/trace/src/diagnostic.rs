//! What the compiler says about a source.

use serde::{Deserialize, Serialize};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// A place in the source, counted from 1. Line 0 stands for the build options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Span {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Severity {
    /// OpenCL refuses this.
    Invalid,
    /// Valid OpenCL that this compiler does not take, or that is past one of its limits.
    Unsupported,
    Note,
}

/// What a diagnostic is about, for the code that acts on it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum DiagnosticKind {
    Undeclared(String),
    /// A literal such as `0.5` was taken as a float.
    SinglePrecisionLiteral,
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
    pub fn invalid<T>(self, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(Diagnostic {
            severity: Severity::Invalid,
            span: self,
            kind: DiagnosticKind::Other,
            message: message.into(),
        })
    }

    pub fn unsupported<T>(self, message: impl Into<String>) -> Result<T, Diagnostic> {
        Err(Diagnostic {
            severity: Severity::Unsupported,
            span: self,
            kind: DiagnosticKind::Other,
            message: message.into(),
        })
    }
}
