//! Places in a source and its headers, and what a compiler says about them.

mod diagnostic;
mod headers;
mod span;

pub use diagnostic::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity};
pub use headers::{Headers, MAX_HEADERS, NamedLine, included_path, path_beside};
pub use span::{File, Line, Span};
