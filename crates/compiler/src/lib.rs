//! OpenCL C 1.2 and CUDA to a typed IR. OpenCL's `size_t` has 32 bits here, and CUDA's 64. Knows nothing of the GPU or the page.

mod arena;
pub mod arithmetic;
pub mod builders;
pub mod builtins;
mod compile;
mod condition;
mod diagnostic;
mod dialect;
mod fragment;
pub mod interface;
pub mod ir;
pub mod lexer;
mod lowering;
mod preprocessor;
mod printer;
mod semantics;
mod syntax;
pub mod types;
mod validate;
pub mod wgsl;

pub use compile::{compile, compile_as, compile_cuda};
pub use diagnostic::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};
pub use dialect::Dialect;
pub use fragment::wrapped;
pub use lexer::as_plain;
pub use preprocessor::expand_macros;
pub use semantics::{Library, Semantics, Words};
pub use validate::{Rule, Violation, validate};
