//! From source text to the IR.

use ndrange_source::{File, Headers};
use ndrange_text::sort_by_key;

use crate::contraction::contract;
use crate::diagnostic::{Diagnostic, DiagnosticKind, MAX_ERRORS, MAX_SOURCE_BYTES, Span, unsupported};
use crate::dialect::Dialect;
use crate::preprocessor::{Preprocessed, preprocess};
use crate::validate::validate;
use crate::{ir, lexer, lowering, syntax};

/// `options` are those of `clBuildProgram`. There is at least one error, and they are in the order of the source.
pub fn compile(source: &str, options: &str) -> Result<ir::Program, Vec<Diagnostic>> {
    compile_as(Dialect::OpenCl, source, &Headers::default(), options, "")
}

/// `instance` is empty, or names a kernel with its template arguments, as in `sum<float, 256>`.
pub fn compile_cuda(source: &str, options: &str, instance: &str) -> Result<ir::Program, Vec<Diagnostic>> {
    compile_as(Dialect::Cuda, source, &Headers::default(), options, instance)
}

/// `headers` are the files that an `#include` can name.
pub fn compile_as(
    dialect: Dialect,
    source: &str,
    headers: &Headers,
    options: &str,
    instance: &str,
) -> Result<ir::Program, Vec<Diagnostic>> {
    let header_bytes: usize = headers.0.values().map(String::len).sum();
    if header_bytes + source.len() + options.len() + instance.len() > MAX_SOURCE_BYTES {
        return Err(vec![unsupported(Span::START, "The source is longer than NDRange Lab's limit of 1 MiB.")]);
    }
    let Preprocessed { tokens, double_literals, forbids_contraction, missing_header, mut errors } =
        preprocess(source, headers, options, dialect.semantics()).map_err(|error| vec![error])?;
    let (mut program, later_errors) = match dialect {
        Dialect::OpenCl => lowering::lower(syntax::parse(tokens, headers), headers, double_literals),
        Dialect::Cuda => {
            let instance = lexer::tokens(instance, File::Prelude).map_err(|error| vec![error])?;
            let relaxes_constexpr = options.contains("-expt-relaxed-constexpr");
            lowering::lower_cuda(syntax::parse_cuda(tokens, instance), headers, relaxes_constexpr)
        }
    };
    errors.extend(later_errors);
    if !errors.is_empty() {
        return Err(errors_to_show(errors, missing_header.as_deref()));
    }
    if dialect.semantics().fuses_doubles && !forbids_contraction {
        contract(&mut program);
    }
    sort_by_key(&mut program.notes, |note| note.span);
    // Tests have debug assertions, so every program that any of them compiles is validated.
    debug_assert_eq!(validate(&program), Ok(()), "{source}");
    Ok(program)
}

/// The first errors, with one for each span. The first unknown name may come from `missing_header`, and says so.
fn errors_to_show(mut errors: Vec<Diagnostic>, missing_header: Option<&str>) -> Vec<Diagnostic> {
    // An error in a header can cause others in the source, so it comes first.
    sort_by_key(&mut errors, |error| (!matches!(error.span.line.file, File::Header(_)), error.span));
    errors.dedup_by_key(|error| error.span);
    errors.truncate(MAX_ERRORS);
    let is_unknown =
        |error: &Diagnostic| matches!(error.kind, DiagnosticKind::Undeclared(_) | DiagnosticKind::UnknownName);
    if let Some(header) = missing_header
        && let Some(error) = errors.iter_mut().find(|error| is_unknown(error))
    {
        error.message += &format!(" If it comes from {header}, add that file.");
        error.kind = DiagnosticKind::NeedsFile(header.into());
    }
    errors
}
