//! naga's errors as sentences for a student.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::proc::TypeResolution;
use naga::valid::{ExpressionError, FunctionError, ValidationError};
use naga::{Module, TypeInner, WithSpan};
use ndrange_compiler::Diagnostic;
use ndrange_source::Span;
use ndrange_text::{capitalised, joined};

use crate::limits::past_limit;
use crate::lines::Lines;

/// naga may quote a whole type or expression, so each of its phrases is cut off here.
const MAX_PHRASE_CHARS: usize = 400;

/// Words of naga's that students often meet, and what they need to hear then. naga keeps the kind of a parse
/// error private, so only its words can tell.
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

/// Words of naga's for what Chromium takes, each with the name of that and a way to do without it.
const NOT_TAKEN: [(&str, &str); 7] = [
    ("assignments to swizzles", "a swizzle on the left of an assignment. Assign each lane by itself"),
    ("builtin: “global_invocation_index”", "global_invocation_index. Work it out from global_invocation_id"),
    ("builtin: “workgroup_index”", "workgroup_index. Work it out from workgroup_id"),
    ("is a pointer of space", "a pointer to a buffer or to a var<workgroup> as a parameter. Pass an index"),
    ("space Uniform are not met", "a uniform whose arrays or structs are not aligned to 16 bytes. Use var<storage>"),
    ("IMMEDIATES", "var<immediate>. Use var<uniform>"),
    ("attribute(s) not yet implemented", "@diagnostic on a statement. Leave it out"),
];

fn diagnostic(span: Span, message: String) -> Diagnostic {
    match NOT_TAKEN.iter().find(|(words, _)| message.contains(words)) {
        Some((_, what)) => past_limit(span, format!("Some browsers take this, but NDRange Lab does not: {what}.")),
        None => span.error(with_advice(message)),
    }
}

fn with_advice(message: String) -> String {
    match ADVICE.iter().find(|(words, _)| message.contains(words)) {
        Some((_, advice)) => format!("{message} {advice}"),
        None => message,
    }
}

/// naga writes phrases, with code between backticks.
fn sentence(phrase: &str) -> String {
    let mut text = String::new();
    let mut is_in_code = false;
    for letter in phrase.trim().trim_end_matches('.').chars().take(MAX_PHRASE_CHARS) {
        if letter == '`' {
            text.push(if is_in_code { '”' } else { '“' });
            is_in_code = !is_in_code;
        } else {
            text.push(letter);
        }
    }
    capitalised(&text) + "."
}

pub fn parse_error(error: &ParseError, lines: &Lines) -> Diagnostic {
    let span = error.labels().find_map(|(span, _)| lines.start_of(span)).unwrap_or(Span::START);
    let mut message = sentence(error.message());
    // A note that only leads into a list makes no sense without it.
    if let Some(note) = error.notes().next()
        && !note.ends_with(':')
        && !note.ends_with("following types")
    {
        message = format!("{message} {}", sentence(note));
    }
    diagnostic(span, message)
}

/// An error, and its causes from the outermost to the innermost.
fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// These mistakes are common, and naga words them for its own authors.
fn reworded(error: &ValidationError, module: &Module) -> Option<String> {
    if let Some(FunctionError::InvalidReturnType { expression, .. }) = cause_of_type(error) {
        let start =
            if expression.is_some() { "This value is not of" } else { "Every path through this function must return" };
        return Some(format!("{start} the type after the function's “->”."));
    }
    if let Some(ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. }) = cause_of_type(error) {
        let name = |ty: &TypeInner| module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()));
        return Some(format!(
            "This operator cannot take “{}” and “{}”. \
             WGSL never converts a value by itself, so convert one, as in f32(x).",
            name(lhs_type),
            name(rhs_type)
        ));
    }
    None
}

fn cause_of_type<T: Error + 'static>(error: &ValidationError) -> Option<&T> {
    chain(error).find_map(|cause| cause.downcast_ref())
}

/// A sentence for each cause, but for the outer ones that only say in which function and expression the others lie.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let mut sentences = Vec::new();
    for cause in chain(error) {
        let phrase = cause.to_string();
        let is_innermost = cause.source().is_none();
        if is_innermost || !phrase.ends_with("is invalid") {
            sentences.push(sentence(&joined(phrase.split_whitespace().filter(|word| !is_handle(word)), " ")));
        }
    }
    sentences.join(" ")
}

/// naga names an expression by its number, as in `[12]`, which tells a student nothing.
fn is_handle(word: &str) -> bool {
    let number = word.trim_end_matches([',', '.']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

pub fn validation_error(error: &WithSpan<ValidationError>, module: &Module, lines: &Lines) -> Diagnostic {
    let innermost_span = error.spans().filter_map(|(span, _)| lines.start_of(*span)).last();
    let error = error.as_inner();
    let span = match (innermost_span, error) {
        (Some(span), _) => span,
        (None, ValidationError::EntryPoint { name, .. }) => lines.of_function(name),
        (None, _) => Span::START,
    };
    diagnostic(span, reworded(error, module).unwrap_or_else(|| causes(error)))
}
