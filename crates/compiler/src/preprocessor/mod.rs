//! The C99 preprocessor, and build options. A token from a macro takes the span of the macro's use.

mod condition;
mod directives;
mod macros;
mod options;
mod packing;
mod source;

pub use source::{Preprocessed, expand_macros, preprocess};
