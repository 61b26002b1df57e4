//! Expands a host file's macros, though its headers and its build options are unknown.

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_compiler::{Span, expand_macros};

use super::lexer::lines_of;
use super::syntax::Name;

/// A macro `N` that a build option or a header could change is expanded to `(value + assumed N)`. The last name has a
/// space in it, so no source can spell it, and the interpreter takes it as a mark on the value.
pub const ASSUMED: &str = "assumed ";

/// Any other, such as `#include`, is dropped.
const FOLLOWED_DIRECTIVES: [&str; 8] = ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"];
/// The list of defined names is searched for each name in a condition.
const MAX_DEFINED: usize = 1000;

pub fn expanded(tokens: &[Token]) -> Vec<Token> {
    let lines = lines_of(tokens);
    match expand_macros(with_assumptions_marked(&lines)) {
        Ok(expanded) => expanded,
        // The macros then stay as names, whose values are asked for.
        Err(_) => lines.into_iter().filter(|line| !line[0].is("#")).flatten().cloned().collect(),
    }
}

fn with_assumptions_marked(lines: &[&[Token]]) -> Vec<Token> {
    let mut kept = Vec::new();
    let mut defined = Vec::new();
    // For each open conditional, whether it turns on a macro that this text does not define.
    let mut doubts = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let (directive, rest) = match line {
            [hash, directive, rest @ ..] if hash.is("#") => (&*directive.text, rest),
            _ => {
                kept.extend_from_slice(line);
                continue;
            }
        };
        if !FOLLOWED_DIRECTIVES.contains(&directive) {
            continue;
        }
        match (directive, rest) {
            ("ifndef", [name]) if is_include_guard(name, lines.get(index + 1).copied()) => doubts.push(false),
            ("if" | "ifdef" | "ifndef", _) => doubts.push(names_undefined_macro(rest, &defined)),
            ("elif", _) => {
                if let Some(doubt) = doubts.last_mut() {
                    *doubt |= names_undefined_macro(rest, &defined);
                }
            }
            ("endif", _) => {
                doubts.pop();
            }
            ("define", [name, value @ ..]) if doubts.contains(&true) && is_numeric(value) => {
                kept.extend_from_slice(&line[..3]);
                kept.extend(marked_as_assumed(name, value));
                continue;
            }
            ("define", [name, ..]) if !doubts.contains(&true) && defined.len() < MAX_DEFINED => {
                defined.push(name.text.clone());
            }
            _ => {}
        }
        kept.extend_from_slice(line);
    }
    // A snippet may stop within a conditional.
    for _ in doubts {
        kept.push(Token { starts_line: true, ..Token::new(Kind::Punctuator, "#", Span::default()) });
        kept.push(Token::new(Kind::Name, "endif", Span::default()));
    }
    kept
}

/// Whether the line after `#ifndef name` defines that name as nothing.
fn is_include_guard(name: &Token, next_line: Option<&[Token]>) -> bool {
    matches!(next_line, Some([_, _, defined]) if defined.is(&name.text))
}

fn names_undefined_macro(condition: &[Token], defined: &[Name]) -> bool {
    condition.iter().any(|token| token.kind == Kind::Name && !token.is("defined") && !defined.contains(&token.text))
}

fn marked_as_assumed(name: &Token, value: &[Token]) -> Vec<Token> {
    let punctuator = |text| Token::new(Kind::Punctuator, text, name.span);
    let mark = Token::new(Kind::Name, &format!("{ASSUMED}{}", name.text), name.span);
    [&[punctuator("(")], value, &[punctuator("+"), mark, punctuator(")")]].concat()
}

/// Whether brackets around a macro's value change nothing.
fn is_numeric(value: &[Token]) -> bool {
    match value {
        [only] => only.kind == Kind::Number,
        [first, .., last] => first.is("(") && first.follows_space && last.is(")"),
        [] => false,
    }
}
