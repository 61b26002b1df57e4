//! What the compiler says about a source, and its limits.

pub use ndrange_source::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};

/// Of brackets, statements, types and macro arguments.
pub(super) const MAX_NESTING: u32 = 200;

/// The most errors that are reported, and the most warnings.
pub(super) const MAX_ERRORS: usize = 20;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// It has no place of its own, since it belongs wherever a kernel uses the name.
pub(super) fn host_code(name: &str) -> Diagnostic {
    Span::default().error(format!(
        "{} is host code, which a kernel cannot use. Put __device__ before it.",
        ndrange_text::quoted(name)
    ))
}
