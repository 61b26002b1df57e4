//! Places in a source and its headers, and what a compiler says about them.

mod diagnostic;
mod headers;

pub use diagnostic::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};
pub use headers::{Headers, MAX_HEADERS};
