//! What the compiler says about a source, and its limits.

pub use ndrange_trace::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};

/// Of brackets, statements, types and macro arguments.
pub(super) const MAX_NESTING: u32 = 200;

/// The most errors that are reported, and the most warnings.
pub(super) const MAX_ERRORS: usize = 20;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;
