//! The arithmetic of `#if`, after macros have been expanded.
//!
//! It shares its literals and operators with the rest of the compiler, but not the parser or the lowering. Here there
//! are no types, variables or calls: every number is a `long`, and every name but `true` is 0.

use crate::arithmetic::{Binary, binary};
use crate::diagnostic::{MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token};
use crate::literals::{integer, unescaped};
use crate::types::Scalar;

pub fn holds(tokens: &[Token], span: Span) -> Result<bool> {
    let mut evaluator = Evaluator { rest: tokens };
    match evaluator.conditional(0) {
        Some(value) if evaluator.rest.is_empty() => Ok(value != 0),
        _ => span.invalid("This condition is not a whole-number expression."),
    }
}

/// Each method reads an expression and gives its value, or `None` if it is malformed.
struct Evaluator<'a> {
    rest: &'a [Token],
}

impl Evaluator<'_> {
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|next| next.is(text));
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    fn conditional(&mut self, depth: u32) -> Option<u64> {
        let condition = self.operation(0, depth)?;
        if !self.take("?") {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        if !self.take(":") {
            return None;
        }
        let otherwise = self.conditional(depth + 1)?;
        Some(if condition != 0 { then } else { otherwise })
    }

    /// It stops at an operator whose binding power is `outer_power` or less.
    fn operation(&mut self, outer_power: u8, depth: u32) -> Option<u64> {
        let mut left = self.operand(depth)?;
        while let Some((operator, power)) = self.rest.first().and_then(|next| Binary::spelled(&next.text))
            && power > outer_power
        {
            self.rest = &self.rest[1..];
            let right = self.operation(power, depth + 1)?;
            left = binary(operator, Scalar::Long, left, right);
        }
        Some(left)
    }

    fn operand(&mut self, depth: u32) -> Option<u64> {
        if depth >= MAX_NESTING {
            return None;
        }
        let token = self.rest.split_off_first()?;
        match (token.kind, &*token.text) {
            (Kind::Number, text) => integer(text).map(|literal| literal.value),
            (Kind::Character, text) => unescaped(text).first().map(|&byte| byte.into()),
            (Kind::Name, name) => Some((name == "true").into()),
            (_, "(") => {
                let value = self.conditional(depth + 1)?;
                self.take(")").then_some(value)
            }
            (_, "+") => self.operand(depth + 1),
            (_, "-") => Some(self.operand(depth + 1)?.wrapping_neg()),
            (_, "~") => Some(!self.operand(depth + 1)?),
            (_, "!") => Some((self.operand(depth + 1)? == 0).into()),
            _ => None,
        }
    }
}
