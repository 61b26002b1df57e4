//! naga's errors as sentences for a student.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::proc::TypeResolution;
use naga::valid::{ExpressionError, FunctionError, ValidationError};
use naga::{Module, WithSpan};
use ndrange_compiler::Diagnostic;
use ndrange_source::Span;
use ndrange_text::capitalised;

use crate::lines::Lines;

/// Words of naga's that students often meet, and what they need to hear then.
const ADVICE: [(&str, &str); 6] = [
    (
        "Abstract types may only",
        "A number here has the wrong type. WGSL never converts a value by itself, so convert one, as in f32(x).",
    ),
    ("valid destination for a store", "To write to a buffer, declare it as var<storage, read_write>."),
    ("read-only", "To write to a buffer, declare it as var<storage, read_write>."),
    ("Expected “{”", "WGSL needs braces around the body of every if and every loop."),
    ("found \"?\"", "WGSL has no “?”. Write select(ifFalse, ifTrue, condition)."),
    ("pointer to a non-atomic", "Declare its type as atomic<u32> or atomic<i32>."),
];

fn with_advice(message: String) -> String {
    ADVICE
        .iter()
        .find(|(words, _)| message.contains(words))
        .map_or(message.clone(), |(_, advice)| format!("{message} {advice}"))
}

/// naga writes phrases, with code between backticks.
fn sentence(phrase: &str) -> String {
    let mut is_open = false;
    let mark = |letter: char| {
        is_open ^= letter == '`';
        match letter {
            '`' if is_open => '“',
            '`' => '”',
            other => other,
        }
    };
    capitalised(&String::from_iter(phrase.trim().trim_end_matches('.').chars().take(400).map(mark))) + "."
}

pub fn parse_error(error: &ParseError, lines: &Lines) -> Diagnostic {
    let span = error.labels().find_map(|(span, _)| lines.start_of(span)).unwrap_or(Span::START);
    let notes = error.notes().take(1).filter(|note| !note.ends_with(':') && !note.ends_with("following types"));
    span.error(with_advice(Vec::from_iter([error.message()].into_iter().chain(notes).map(sentence)).join(" ")))
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// These mistakes are common, and naga words them for its own authors.
fn reworded(error: &ValidationError, module: &Module) -> Option<String> {
    if let Some(FunctionError::InvalidReturnType { expression, .. }) =
        chain(error).find_map(|cause| cause.downcast_ref())
    {
        let fault =
            if expression.is_some() { "This value is not of" } else { "Every path through this function must return" };
        return Some(format!("{fault} the type after the function's “->”."));
    }
    let ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. } =
        chain(error).find_map(|cause| cause.downcast_ref())?
    else {
        return None;
    };
    let [left, right] =
        [lhs_type, rhs_type].map(|ty| module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone())));
    Some(format!(
        "This operator cannot take “{left}” and “{right}”. WGSL never converts a value by itself, so convert one, as in f32(x)."
    ))
}

/// The outer causes only say in which function and expression the inner ones lie.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let all = Vec::from_iter(chain(error).map(ToString::to_string));
    let inner =
        all.iter().enumerate().filter(|(place, cause)| place + 1 == all.len() || !cause.ends_with("is invalid"));
    Vec::from_iter(inner.map(|(_, cause)| sentence(&without_handles(cause)))).join(" ")
}

/// naga names an expression by its number, as in `[12]`, which tells a student nothing.
fn without_handles(phrase: &str) -> String {
    let is_handle = |word: &&str| {
        let number = word.trim_end_matches([',', '.']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    Vec::from_iter(phrase.split_whitespace().filter(|word| !is_handle(word))).join(" ")
}

pub fn validation_error(error: &WithSpan<ValidationError>, module: &Module, lines: &Lines) -> Diagnostic {
    let innermost = error.spans().filter_map(|(span, _)| lines.start_of(*span)).last();
    let of_entry = || match error.as_inner() {
        ValidationError::EntryPoint { name, .. } => lines.of_function(name),
        _ => Span::START,
    };
    innermost
        .unwrap_or_else(of_entry)
        .error(reworded(error.as_inner(), module).unwrap_or_else(|| with_advice(causes(error.as_inner()))))
}
