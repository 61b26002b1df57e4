//! Compiles OpenCL C 1.2 and CUDA to a typed IR, and writes that IR as WGSL. It knows nothing of the GPU or the page.
//!
//! A source passes through `lexer`, `preprocessor`, `syntax` and `lowering`, in that order, as `compile.rs` shows.
//! `semantics.rs` says how the languages differ, and `builtins.rs` how to add a built-in function.

mod arena;
pub mod arithmetic;
pub mod builders;
pub mod builtins;
mod compile;
mod contraction;
mod diagnostic;
mod dialect;
mod fragment;
pub mod interface;
pub mod ir;
pub mod lexer;
pub mod literals;
mod lowering;
mod preprocessor;
mod printer;
pub mod printf;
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
