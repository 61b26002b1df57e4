//! A call that host code makes, with its arguments as they were written and as they came out.

use ndrange_compiler::lexer::{Kind, Token};

use super::macros::ASSUMED;
use super::syntax::{Expression, Name};
use super::value::Value;

/// A spelling is cut short after so many tokens, and each token after so many characters.
const LONGEST_SPELLING: usize = 40;

/// The name that a launch with `<<<…>>>` is given as a call.
pub const CHEVRONS: &str = "<<<";

#[derive(Clone)]
pub struct Argument {
    pub written: String,
    pub value: Value,
}

pub struct Call<'a> {
    /// The index of its name among the tokens, which tells it from other calls.
    pub site: usize,
    /// The name before the dot, or else empty.
    pub receiver: &'a str,
    pub name: &'a str,
    pub arguments: &'a [Argument],
    pub keywords: &'a [(Name, Argument)],
}

impl Call<'_> {
    pub fn values(&self) -> Vec<Value> {
        self.arguments.iter().map(|argument| argument.value.clone()).collect()
    }

    /// It goes by the end of the keyword, so `offset` also finds `global_offset`.
    pub fn keyword(&self, ending: &str) -> Option<&Argument> {
        let (_, argument) = self.keywords.iter().find(|(keyword, _)| keyword.ends_with(ending))?;
        Some(argument)
    }
}

/// An expression as it was written. `tokens` are those that it was parsed from.
pub fn spelling(tokens: &[Token], expression: &Expression) -> String {
    spelled(tokens.get(expression.tokens.clone()).unwrap_or_default())
}

pub fn spelled(tokens: &[Token]) -> String {
    let tokens = &tokens[..tokens.len().min(LONGEST_SPELLING)];
    let is_mark = |index: usize| tokens.get(index).is_some_and(|token| token.text.starts_with(ASSUMED));
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        // The visitor wrote neither the mark on an assumed macro nor the `+` before it.
        if is_mark(index) || is_mark(index + 1) {
            continue;
        }
        if token.follows_space {
            text.push(' ');
        }
        text.extend(token.text.chars().take(LONGEST_SPELLING));
        if token.kind == Kind::Text {
            text.push('"');
        }
    }
    text.trim().into()
}
