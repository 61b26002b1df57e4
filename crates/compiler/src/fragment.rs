//! Wraps bare statements, as courses and forums quote them, in a kernel.

use ndrange_source::File;
use ndrange_text::joined;

use crate::compile::compile_as;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::Dialect;
use crate::lexer::{Kind, Token, tokens};
use crate::semantics::Words;

const DECLARING: [&str; 8] = ["int", "uint", "unsigned", "float", "size_t", "long", "char", "short"];

/// A kernel around `source`, or `None` if it is not a fragment. The fragment keeps its line numbers.
///
/// Names that are indexed but never declared become buffers, and other undeclared ones become `int`s.
pub fn wrapped(dialect: Dialect, source: &str, options: &str) -> Option<String> {
    let tokens = tokens(source, File::Main).ok()?;
    let Words { kernel_qualifier, other_function_qualifier, buffer_qualifier, .. } = dialect.semantics().words;
    let defines_function = tokens.windows(3).any(|next| next[0].is("void") && next[2].is("("));
    if defines_function
        || tokens.iter().any(|token| token.is(kernel_qualifier) || token.is(other_function_qualifier))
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
        let kernel = format!(
            "{} void fragment({}) {{{gap}{}\n}}\n",
            kernel_qualifier,
            joined(&parameters, ", "),
            source.trim_end()
        );
        let undeclared = |error: Diagnostic| match error.kind {
            DiagnosticKind::Undeclared(name) if !is_declared(&tokens, &name) => Some(name),
            _ => None,
        };
        let Some(name) = compile_as(dialect, &kernel, &Default::default(), options, "")
            .err()
            .into_iter()
            .flatten()
            .find_map(undeclared)
        else {
            return Some(kernel);
        };
        parameters.push(match tokens.windows(2).any(|pair| pair[0].is(&name) && pair[1].is("[")) {
            true => format!("{buffer_qualifier}{} *{name}", if uses_floats { "float" } else { "int" }),
            false => format!("int {name}"),
        });
    }
    None
}

/// A name that the fragment declares, but uses outside that scope, is the fragment's own mistake.
fn is_declared(tokens: &[Token], name: &str) -> bool {
    tokens.windows(2).any(|pair| DECLARING.contains(&&*pair[0].text) && pair[1].is(name))
}
