//! OpenCL C 1.2 to a typed IR, for a device with a 32-bit `size_t`. Knows nothing of the GPU or the page.

pub mod arithmetic;
pub mod builtins;
mod condition;
mod fragment;
pub mod ir;
mod lexer;
mod parser;
mod preprocessor;
pub mod types;
pub mod wgsl;

pub use fragment::wrapped;
pub use lexer::as_plain;
pub use parser::NO_IMAGES;

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Of brackets, statements, types and macro arguments.
const MAX_NESTING: u32 = 200;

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
    fn invalid<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic { severity: Severity::Invalid, span: self, message: message.into() })
    }

    fn unsupported<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic { severity: Severity::Unsupported, span: self, message: message.into() })
    }
}

type Result<T> = std::result::Result<T, Diagnostic>;

/// `options` are those of `clBuildProgram`. Stops at the first error.
pub fn compile(source: &str, options: &str) -> Result<ir::Program> {
    if source.len() + options.len() > MAX_SOURCE_BYTES {
        return Span { line: 1, column: 1 }.unsupported("The source is longer than this page's limit of 1 MiB.");
    }
    parser::parse(preprocessor::preprocess(source, options)?)
}
