//! The arithmetic of `#if`, after macros have been expanded.
//!
//! It shares its literals and operators with the rest of the compiler, but not the parser or the lowering. Here there
//! are no types, variables or calls: every number is a `long` or a `ulong`, and every name but `true` is 0.

use crate::arithmetic::{Binary, binary};
use crate::diagnostic::{MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token};
use crate::literals::{integer, unescaped};
use crate::types::Scalar;

pub fn holds(tokens: &[Token], span: Span) -> Result<bool> {
    let mut evaluator = Evaluator { rest: tokens };
    match evaluator.conditional(0) {
        Some(value) if evaluator.rest.is_empty() => Ok(value.bits != 0),
        _ => span.invalid("This condition is not a whole-number expression."),
    }
}

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    scalar: Scalar,
}

impl Number {
    fn signed(bits: u64) -> Self {
        Self { bits, scalar: Scalar::Long }
    }

    fn combined(self, operator: Binary, right: Self) -> Self {
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        let scalar = if is_shift { self.scalar } else { self.scalar.max(right.scalar) };
        let bits = binary(operator, scalar, self.bits, right.bits);
        if operator.gives_truth() { Self::signed(bits) } else { Self { bits, scalar } }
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

    fn conditional(&mut self, depth: u32) -> Option<Number> {
        let condition = self.operation(0, depth)?;
        if !self.take("?") {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        if !self.take(":") {
            return None;
        }
        let otherwise = self.conditional(depth + 1)?;
        let bits = if condition.bits != 0 { then.bits } else { otherwise.bits };
        Some(Number { bits, scalar: then.scalar.max(otherwise.scalar) })
    }

    /// It stops at an operator whose binding power is `outer_power` or less.
    fn operation(&mut self, outer_power: u8, depth: u32) -> Option<Number> {
        let mut left = self.operand(depth)?;
        while let Some((operator, power)) = self.rest.first().and_then(|next| Binary::spelled(&next.text))
            && power > outer_power
        {
            self.rest = &self.rest[1..];
            let right = self.operation(power, depth + 1)?;
            left = left.combined(operator, right);
        }
        Some(left)
    }

    fn operand(&mut self, depth: u32) -> Option<Number> {
        if depth >= MAX_NESTING {
            return None;
        }
        let token = self.rest.split_off_first()?;
        match (token.kind, &*token.text) {
            (Kind::Number, text) => {
                let literal = integer(text)?;
                let is_signed = !literal.suffix.contains('u') && i64::try_from(literal.value).is_ok();
                Some(Number { bits: literal.value, scalar: Scalar::integer(8, is_signed) })
            }
            (Kind::Character, text) => unescaped(text).first().map(|&byte| Number::signed(byte as i8 as u64)),
            (Kind::Name, name) => Some(Number::signed((name == "true").into())),
            (_, "(") => {
                let value = self.conditional(depth + 1)?;
                self.take(")").then_some(value)
            }
            (_, "+") => self.operand(depth + 1),
            (_, "-") => Some(Number::signed(0).combined(Binary::Subtract, self.operand(depth + 1)?)),
            (_, "~") => Some(Number::signed(u64::MAX).combined(Binary::BitXor, self.operand(depth + 1)?)),
            (_, "!") => Some(Number::signed(0).combined(Binary::Equal, self.operand(depth + 1)?)),
            _ => None,
        }
    }
}
