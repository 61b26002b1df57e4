//! From source text to the IR.

use crate::diagnostic::{MAX_SOURCE_BYTES, Result, Span};
use crate::validate::validate;
use crate::{ir, parser, preprocessor};

/// `options` are those of `clBuildProgram`. Stops at the first error.
pub fn compile(source: &str, options: &str) -> Result<ir::Program> {
    if source.len() + options.len() > MAX_SOURCE_BYTES {
        return Span { line: 1, column: 1 }.unsupported("The source is longer than this page's limit of 1 MiB.");
    }
    let program = parser::parse(preprocessor::preprocess(source, options)?)?;
    // Tests have debug assertions, so every program that any of them compiles is validated.
    debug_assert_eq!(validate(&program), Ok(()), "{source}");
    Ok(program)
}
