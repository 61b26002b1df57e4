//! What the compiler says about a source, and its limits.

pub use ndrange_source::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};

/// How deeply brackets, statements, types and macro arguments may nest.
pub(super) const MAX_NESTING: u32 = 200;

/// The most errors that are reported, and the most warnings.
pub(super) const MAX_ERRORS: usize = 20;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// As `Span::unsupported`, for an error that is kept rather than returned.
pub(super) fn unsupported(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic { severity: Severity::Unsupported, ..span.error(message) }
}

/// The error for using a name of the host's. It has no span yet, since it belongs wherever a kernel uses the name.
pub(super) fn host_code(name: &str) -> Diagnostic {
    Span::default().error(format!(
        "{} is host code, which a kernel cannot use. Put __device__ before it.",
        ndrange_text::quoted(name)
    ))
}
