//! CUDA's 64-bit numbers in WGSL, which has none. Without this, `size_t i` or `0.5` would keep a kernel off the GPU.
//!
//! An integer is held as the `i32` that it equals, once that is extended by its sign. Each operation tests that its
//! result is such a number too, and otherwise gives the run up, so a run that ends is exact. Arithmetic that is in
//! doubles only because of a literal is done in floats, and the page says so.

use super::code::Code;
use super::narrowing::is_long;
use super::report::line_word;
use super::syntax::recast;
use super::writer::Writer;
use crate::arithmetic::{Binary, Conversion, from_real, real};
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

fn is_ulong(ty: &Type) -> bool {
    ty.number().is_some_and(|(scalar, _)| scalar == Scalar::ULong)
}

impl Writer<'_> {
    pub fn narrows_wide_numbers(&self) -> bool {
        self.analysis.program.semantics().narrows_wide_numbers
    }

    /// As `literal`, for a number of any width.
    pub fn literal_of(&mut self, ty: &Type, lanes: &[u64]) -> Code {
        let (scalar, _) = self.number(ty);
        if let Some((Scalar::Double, _)) = ty.number() {
            let bits = from_real(Scalar::Float, real(Scalar::Double, lanes[0]));
            return self.literal(Scalar::Float, &[bits]);
        }
        if is_long(ty) && i32::try_from(lanes[0] as i64).is_err() {
            return self.refuse("WGSL has no 64-bit integers, and this number needs one");
        }
        self.literal(scalar, lanes)
    }

    /// Calls a function of `wide.wgsl`, which also takes the line at which it may give up.
    fn long_call(&self, function: &str, arguments: String) -> Code {
        Code::call(self.library(function), format!("{arguments}, {}u", line_word(self.line)))
    }

    /// As `long_call`, but a shader for timing has no tests, and takes `unchecked`.
    fn checked_call(&self, function: &str, arguments: String, unchecked: Code) -> Code {
        if self.analysis.is_guarded { self.long_call(function, arguments) } else { unchecked }
    }

    /// A `ulong` with its top bit set is far beyond 32 bits, which matters to all but adding and multiplying.
    fn checked_operand(&mut self, value: &Expression) -> Code {
        let code = self.value(value);
        if is_ulong(&value.ty) { self.checked_call("long_positive", code.to_string(), code) } else { code }
    }

    /// `None` if the outermost operation has nothing to do with 64-bit integers.
    pub fn long_value(&mut self, expression: &Expression) -> Option<Code> {
        if !self.narrows_wide_numbers() {
            return None;
        }
        let is_wide = |value: &Expression| value.ty.number().is_some_and(|(scalar, _)| scalar.size() == 8);
        Some(match &*expression.node {
            Node::Binary(operator, left, right) if is_long(&expression.ty) => {
                self.long_operation(*operator, left, right)
            }
            Node::Convert(from, how) if is_long(&expression.ty) => self.widened(from, *how),
            Node::Convert(from, _) if is_long(&from.ty) && expression.ty.number()?.0.is_float() => {
                Code::call("f32", self.checked_operand(from))
            }
            Node::Builtin(builtin, arguments)
                if is_long(&arguments[0].ty) && ["min", "max"].contains(&builtin.name) =>
            {
                let left = self.comparable(&arguments[0]);
                let right = self.comparable(&arguments[1]);
                Code::call("i32", Code::call(builtin.name, format!("{left}, {right}")))
            }
            Node::Builtin(builtin, arguments) if is_long(&arguments[0].ty) => {
                self.refuse(format!("WGSL has no {} of 64-bit integers", builtin.name))
            }
            Node::Reinterpret(from) if is_wide(from) => {
                self.refuse("WGSL has no 64-bit numbers whose bits could be read")
            }
            _ => return None,
        })
    }

    /// An operand of a comparison. Extending by the sign keeps the order of unsigned numbers.
    pub fn comparable(&mut self, value: &Expression) -> Code {
        let code = self.value(value);
        if is_ulong(&value.ty) { recast(code, Scalar::Int, Scalar::UInt, 1) } else { code }
    }

    fn widened(&mut self, from: &Expression, how: Conversion) -> Code {
        let (scalar, _) = self.number(&from.ty);
        let code = self.value(from);
        if how != Conversion::default() {
            return self.refuse("WGSL has no 64-bit integers to round to");
        }
        let unchecked = if scalar.is_signed() { code.clone() } else { Code::call("i32", &code) };
        match scalar {
            Scalar::Float => self.checked_call("long_from_float", code.to_string(), unchecked),
            Scalar::UInt => self.checked_call("long_positive", unchecked.to_string(), unchecked),
            _ => unchecked,
        }
    }

    fn long_operation(&mut self, operator: Binary, left: &Expression, right: &Expression) -> Code {
        let (function, first) = match operator {
            Binary::Add => ("long_add", self.value(left)),
            Binary::Subtract => ("long_subtract", self.value(left)),
            Binary::Multiply => ("long_multiply", self.value(left)),
            Binary::ShiftLeft | Binary::ShiftLeftOut => ("long_shift_left", self.value(left)),
            Binary::ShiftRight | Binary::ShiftRightOut => ("long_shift_right", self.checked_operand(left)),
            Binary::Divide => ("long_divide", self.checked_operand(left)),
            Binary::Remainder => ("long_modulo", self.checked_operand(left)),
            _ => return self.value(left).binary(operator.symbol(), &self.value(right)),
        };
        let second = if operator.divides() { self.checked_operand(right) } else { self.value(right) };
        let arguments = format!("{first}, {second}");
        match operator {
            Binary::Add | Binary::Subtract | Binary::Multiply => {
                self.checked_call(function, arguments, first.binary(operator.symbol(), &second))
            }
            _ => self.long_call(function, arguments),
        }
    }
}
