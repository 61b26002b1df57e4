//! Wraps bare statements, as courses and forums quote them, in a kernel.

use ndrange_source::{File, Headers};
use ndrange_text::joined;

use crate::compile::compile_as;
use crate::diagnostic::DiagnosticKind;
use crate::dialect::Dialect;
use crate::lexer::{Kind, Token, tokens};
use crate::semantics::Words;

const MAX_PARAMETERS: usize = 32;

/// The types with which a fragment is likely to declare a variable.
const COMMON_TYPES: [&str; 8] = ["int", "uint", "unsigned", "float", "size_t", "long", "char", "short"];

/// A kernel around `source`, or `None` if it is not a fragment. The fragment keeps its line numbers.
///
/// Names that are indexed but never declared become buffers, and other undeclared ones become `int`s.
pub fn wrapped(dialect: Dialect, source: &str, options: &str) -> Option<String> {
    let tokens = tokens(source, File::Main).ok()?;
    let words = &dialect.semantics().words;
    if !is_fragment(&tokens, words) {
        return None;
    }
    // A directive must start its line.
    let gap = if source.trim_start().starts_with('#') { "\n" } else { " " };
    let body = source.trim_end();
    let mut parameters = Vec::new();
    // The compiler is the judge of what is undeclared, so each attempt finds one more parameter.
    while parameters.len() < MAX_PARAMETERS {
        let kernel =
            format!("{} void fragment({}) {{{gap}{body}\n}}\n", words.kernel_qualifier, joined(&parameters, ", "));
        let errors = compile_as(dialect, &kernel, &Headers::default(), options, "").err().unwrap_or_default();
        let undeclared = errors.into_iter().find_map(|error| match error.kind {
            DiagnosticKind::Undeclared(name) if !is_declared(&tokens, &name) => Some(name),
            _ => None,
        });
        let Some(name) = undeclared else { return Some(kernel) };
        parameters.push(parameter(&tokens, &name, words));
    }
    None
}

/// Whether there are statements, and no function around them.
fn is_fragment(tokens: &[Token], words: &Words) -> bool {
    let defines_function = tokens.windows(3).any(|next| next[0].is("void") && next[2].is("("));
    let has_qualifier =
        tokens.iter().any(|token| token.is(words.kernel_qualifier) || token.is(words.other_function_qualifier));
    !defines_function && !has_qualifier && tokens.iter().any(|token| token.is(";"))
}

/// Declares a name as the fragment uses it.
fn parameter(tokens: &[Token], name: &str, words: &Words) -> String {
    let is_indexed = tokens.windows(2).any(|pair| pair[0].is(name) && pair[1].is("["));
    if !is_indexed {
        return format!("int {name}");
    }
    let is_float = |token: &Token| token.is("float") || (token.kind == Kind::Number && token.text.contains('.'));
    let element = if tokens.iter().any(is_float) { "float" } else { "int" };
    format!("{}{element} *{name}", words.buffer_qualifier)
}

/// A name that the fragment declares, but uses outside that scope, is the fragment's own mistake.
fn is_declared(tokens: &[Token], name: &str) -> bool {
    tokens.windows(2).any(|pair| COMMON_TYPES.contains(&&*pair[0].text) && pair[1].is(name))
}
