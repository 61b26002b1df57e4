//! From source text to the IR.

use crate::diagnostic::{Diagnostic, MAX_ERRORS, MAX_SOURCE_BYTES, Span};
use crate::preprocessor::{Preprocessed, preprocess};
use crate::validate::validate;
use crate::{ir, lowering, syntax};

/// `options` are those of `clBuildProgram`. There is at least one error, and they are in the order of the source.
pub fn compile(source: &str, options: &str) -> Result<ir::Program, Vec<Diagnostic>> {
    if source.len() + options.len() > MAX_SOURCE_BYTES {
        let refusal = Span { line: 1, column: 1 }.unsupported("The source is longer than this page's limit of 1 MiB.");
        return refusal.map_err(|error| vec![error]);
    }
    let Preprocessed { tokens, double_literals, mut errors } =
        preprocess(source, options).map_err(|error| vec![error])?;
    let (mut program, later_errors) = lowering::lower(syntax::parse(tokens), double_literals);
    errors.extend(later_errors);
    if !errors.is_empty() {
        errors.sort_by_key(|error| error.span);
        errors.dedup_by_key(|error| error.span);
        errors.truncate(MAX_ERRORS);
        return Err(errors);
    }
    program.notes.sort_by_key(|note| note.span);
    // Tests have debug assertions, so every program that any of them compiles is validated.
    debug_assert_eq!(validate(&program), Ok(()), "{source}");
    Ok(program)
}
