//! OpenCL C 1.2 to a typed IR, for a device with a 32-bit `size_t`. Knows nothing of the GPU or the page.

mod arena;
pub mod arithmetic;
pub mod builtins;
mod compile;
mod condition;
mod diagnostic;
mod fragment;
pub mod ir;
pub mod lexer;
mod lowering;
mod preprocessor;
mod printer;
mod syntax;
pub mod types;
mod validate;
pub mod wgsl;

pub use compile::compile;
pub use diagnostic::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};
pub use fragment::wrapped;
pub use lexer::as_plain;
pub use preprocessor::expand_macros;
pub use syntax::NO_IMAGES;
pub use validate::{Rule, Violation, validate};
