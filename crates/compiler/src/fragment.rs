//! Wraps bare statements, as courses and forums quote them, in a kernel.

use ndrange_text::joined;

use crate::compile::compile;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::lexer::{Kind, Token, tokens};

const DECLARING: [&str; 8] = ["int", "uint", "unsigned", "float", "size_t", "long", "char", "short"];

/// A kernel around `source`, or `None` if it is not a fragment. The fragment keeps its line numbers.
///
/// Names that are indexed but never declared become buffers, and other undeclared ones become `int`s.
pub fn wrapped(source: &str, options: &str) -> Option<String> {
    let tokens = tokens(source, 1).ok()?;
    let defines_function = tokens.windows(3).any(|next| next[0].is("void") && next[2].is("("));
    if defines_function
        || tokens.iter().any(|token| token.is("kernel") || token.is("__kernel"))
        || !tokens.iter().any(|token| token.is(";"))
    {
        return None;
    }
    let uses_floats =
        tokens.iter().any(|token| token.is("float") || (token.kind == Kind::Number && token.text.contains('.')));
    let mut parameters = Vec::new();
    // The compiler is the judge of what is undeclared.
    for _ in 0..32 {
        let gap = if source.trim_start().starts_with('#') { "\n" } else { " " };
        let kernel =
            format!("__kernel void fragment({}) {{{gap}{}\n}}\n", joined(&parameters, ", "), source.trim_end());
        let undeclared = |error: Diagnostic| match error.kind {
            DiagnosticKind::Undeclared(name) if !is_declared(&tokens, &name) => Some(name),
            _ => None,
        };
        let Some(name) = compile(&kernel, options).err().into_iter().flatten().find_map(undeclared) else {
            return Some(kernel);
        };
        parameters.push(match tokens.windows(2).any(|pair| pair[0].is(&name) && pair[1].is("[")) {
            true => format!("__global {} *{name}", if uses_floats { "float" } else { "int" }),
            false => format!("int {name}"),
        });
    }
    None
}

/// A name that the fragment declares, but uses outside that scope, is the fragment's own mistake.
fn is_declared(tokens: &[Token], name: &str) -> bool {
    tokens.windows(2).any(|pair| DECLARING.contains(&&*pair[0].text) && pair[1].is(name))
}
