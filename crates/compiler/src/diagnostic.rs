//! What the compiler says about a source, and its limits.

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Of brackets, statements, types and macro arguments.
pub(super) const MAX_NESTING: u32 = 200;

/// A place in the source, counted from 1. Line 0 stands for the build options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// OpenCL refuses this.
    Invalid,
    /// Valid OpenCL that this compiler does not take, or that is past one of its limits.
    Unsupported,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    /// The reason, and where one is known, the remedy.
    pub message: String,
}

impl Span {
    pub(super) fn invalid<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic { severity: Severity::Invalid, span: self, message: message.into() })
    }

    pub(super) fn unsupported<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic { severity: Severity::Unsupported, span: self, message: message.into() })
    }
}

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;
