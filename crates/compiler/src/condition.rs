//! The arithmetic of `#if`, after macros have been expanded.

use crate::arithmetic::{Binary, binary};
use crate::diagnostic::{MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token, integer, unescaped};
use crate::types::Scalar;

pub fn holds(mut tokens: &[Token], span: Span) -> Result<bool> {
    match conditional(&mut tokens, 0) {
        Some(value) if tokens.is_empty() => Ok(value != 0),
        _ => span.invalid("This condition is not a whole-number expression."),
    }
}

fn take(tokens: &mut &[Token], text: &str) -> Option<()> {
    tokens.first()?.is(text).then(|| *tokens = &tokens[1..])
}

fn conditional(tokens: &mut &[Token], depth: u32) -> Option<u64> {
    let value = operation(tokens, 0, depth)?;
    if take(tokens, "?").is_none() {
        return Some(value);
    }
    let yes = conditional(tokens, depth + 1)?;
    take(tokens, ":")?;
    conditional(tokens, depth + 1).map(|no| if value != 0 { yes } else { no })
}

fn operation(tokens: &mut &[Token], weaker_than: u8, depth: u32) -> Option<u64> {
    let mut left = operand(tokens, depth)?;
    while let Some((operator, power)) = tokens.first().and_then(|next| Binary::spelled(&next.text))
        && power > weaker_than
    {
        *tokens = &tokens[1..];
        left = binary(operator, Scalar::Long, left, operation(tokens, power, depth + 1)?);
    }
    Some(left)
}

fn operand(tokens: &mut &[Token], depth: u32) -> Option<u64> {
    let token = tokens.split_off_first().filter(|_| depth < MAX_NESTING)?;
    match (token.kind, &*token.text) {
        (Kind::Number, text) => Some(integer(text)?.0),
        (Kind::Character, text) => Some((*unescaped(text).first()?).into()),
        (Kind::Name, name) => Some((name == "true").into()),
        (_, "(") => conditional(tokens, depth + 1).filter(|_| take(tokens, ")").is_some()),
        (_, "+") => operand(tokens, depth + 1),
        (_, "-") => Some(operand(tokens, depth + 1)?.wrapping_neg()),
        (_, "~") => Some(!operand(tokens, depth + 1)?),
        (_, "!") => Some((operand(tokens, depth + 1)? == 0).into()),
        _ => None,
    }
}
