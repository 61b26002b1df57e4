//! Limits that keep naga and the lowering within their stack, their memory and a second or so.

use ndrange_compiler::{Diagnostic, Severity, Span};
use ndrange_text::grouped;

use crate::lines::{Lines, comment_length};

/// Of brackets, and of the branches in a chain of `else if`, together.
const MAX_NESTING: usize = 100;
/// In one expression. naga takes them apart by recursion.
const MAX_OPERATORS: usize = 200;
/// Of the operators, brackets and statements in one function. naga's time grows with the square of their number.
const MAX_FUNCTION_LENGTH: usize = 100_000;
const MAX_DECLARATIONS: usize = 1000;
/// Of the numbers in constants, and the members of the types that expressions have.
pub const MAX_PARTS: usize = 1 << 20;

/// Further errors are not told.
pub const MAX_ERRORS: usize = 20;

pub fn past_limit(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic { severity: Severity::Unsupported, ..span.error(message) }
}

pub fn too_long() -> Diagnostic {
    past_limit(Span::START, "The source is longer than NDRange Lab's limit of 1 MiB.")
}

/// What stands before the present character, within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// In the present expression.
    operators: usize,
    /// In the present chain of `else if`.
    branches: usize,
}

/// Looks only at brackets and operators, so that it can come before the parser.
pub fn check_limits(lines: &Lines) -> Result<(), Diagnostic> {
    let mut outer = Vec::<Level>::new();
    let mut level = Level::default();
    let mut declarations = 0;
    let mut function_length = 0;
    let mut at = 0;
    while let Some(next) = lines.text[at..].chars().next() {
        let rest = &lines.text[at..];
        if let Some(length) = comment_length(rest) {
            at += length;
            continue;
        }
        match next {
            '(' | '[' | '{' => {
                outer.push(Level { operators: if next == '{' { 0 } else { level.operators + 1 }, ..level });
                level = Level::default();
            }
            ')' | ']' => level = outer.pop().unwrap_or_default(),
            '}' => {
                level = outer.pop().unwrap_or_default();
                // An `else` may follow, or a comment before one.
                let chain_goes_on = rest[1..].trim_start().starts_with(['e', '/']);
                level.branches = if chain_goes_on { level.branches + 1 } else { 0 };
            }
            ';' | ',' => level = Level::default(),
            '+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '<' | '!' | '~' | '.' => level.operators += 1,
            _ => {}
        }
        if outer.is_empty() && matches!(next, ';' | '}') {
            declarations += 1;
            function_length = 0;
        } else if "([;+-*/%&|^<!~".contains(next) {
            function_length += 1;
        }
        if next.is_ascii_punctuation() {
            let mut nesting = outer.len() + level.branches;
            let mut operators = level.operators;
            for outer_level in &outer {
                nesting += outer_level.branches;
                operators += outer_level.operators;
            }
            let check = |count: usize, limit: usize, what: &str| {
                if count <= limit {
                    return Ok(());
                }
                let message = format!("This is past NDRange Lab's limit of {} {what}.", grouped(limit as u64));
                Err(past_limit(lines.at(at), message))
            };
            check(nesting, MAX_NESTING, "levels of nesting")?;
            check(operators, MAX_OPERATORS, "operators in one expression")?;
            check(function_length, MAX_FUNCTION_LENGTH, "operators and statements in one function")?;
            check(declarations, MAX_DECLARATIONS, "declarations")?;
        }
        at += next.len_utf8();
    }
    Ok(())
}
