//! CUDA's 64-bit numbers in WGSL, which has none. Without this, `size_t i` or `0.5` would keep a kernel off the GPU.
//!
//! An integer is held as the `i32` that it equals, once that is extended by its sign. Each operation tests that its
//! result is such a number too, and otherwise gives the run up, so a run that ends is exact. Arithmetic that is in
//! doubles only because of a literal is done in floats, and the page says so.

use super::code::Code;
use super::report::line_word;
use super::syntax::{literal, recast};
use super::writer::Writer;
use crate::arithmetic::{Binary, Conversion, from_real, real};
use crate::dialect::Dialect;
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

fn is_long(ty: &Type) -> bool {
    ty.is_integer() && ty.size() == 8
}

fn is_unsigned(ty: &Type) -> bool {
    ty.number().is_some_and(|(scalar, _)| scalar == Scalar::ULong)
}

impl Writer<'_> {
    pub fn holds_wide_numbers(&self) -> bool {
        self.facts.program.dialect == Dialect::Cuda
    }

    /// As `literal`, for a number of any width.
    pub fn literal_of(&mut self, ty: &Type, lanes: &[u64]) -> Code {
        match (self.number(ty).0, ty.number()) {
            (_, Some((Scalar::Double, _))) => {
                literal(&self.facts.library, Scalar::Float, &[from_real(Scalar::Float, real(Scalar::Double, lanes[0]))])
            }
            _ if is_long(ty) && i32::try_from(lanes[0] as i64).is_err() => {
                self.refuse("WGSL has no 64-bit integers, and this number needs one")
            }
            (scalar, _) => self.literal(scalar, lanes),
        }
    }

    /// A function of the library that tests its result. A shader for timing has no tests, and takes `plain`.
    fn tested(&mut self, function: &str, arguments: String, plain: Code) -> Code {
        if self.facts.is_guarded {
            Code::call(self.library(function), format!("{arguments}, {}u", line_word(self.line)))
        } else {
            plain
        }
    }

    /// A `ulong` with its top bit set is far beyond 32 bits, which matters to all but adding and multiplying.
    fn magnitude(&mut self, value: &Expression) -> Code {
        let code = self.value(value);
        if is_unsigned(&value.ty) { self.tested("long_positive", code.to_string(), code) } else { code }
    }

    /// `None` if the outermost operation has nothing to do with 64-bit integers.
    pub fn long_value(&mut self, expression: &Expression) -> Option<Code> {
        let is_wide = |value: &Expression| value.ty.number().is_some_and(|(scalar, _)| scalar.size() == 8);
        Some(match &*expression.node {
            _ if !self.holds_wide_numbers() => return None,
            Node::Binary(operator, left, right) if is_long(&expression.ty) => {
                self.long_operation(*operator, left, right)
            }
            Node::Convert(from, how) if is_long(&expression.ty) => self.widened(from, *how),
            Node::Convert(from, _) if is_long(&from.ty) && expression.ty.number()?.0.is_float() => {
                Code::call("f32", self.magnitude(from))
            }
            Node::Builtin(builtin, parts) if is_long(&parts[0].ty) && ["min", "max"].contains(&builtin.name) => {
                let [left, right] = [0, 1].map(|side| self.comparable(&parts[side]));
                Code::call("i32", Code::call(builtin.name, format!("{left}, {right}")))
            }
            Node::Builtin(builtin, parts) if is_long(&parts[0].ty) => {
                self.refuse(format!("WGSL has no {} of 64-bit integers", builtin.name))
            }
            Node::Reinterpret(from) if is_wide(from) => {
                self.refuse("WGSL has no 64-bit numbers whose bits could be read")
            }
            _ => return None,
        })
    }

    /// Extending by the sign keeps the order of unsigned numbers.
    pub fn comparable(&mut self, value: &Expression) -> Code {
        let code = self.value(value);
        if is_unsigned(&value.ty) { recast(code, Scalar::Int, Scalar::UInt, 1) } else { code }
    }

    fn widened(&mut self, from: &Expression, how: Conversion) -> Code {
        let (scalar, _) = self.number(&from.ty);
        let code = self.value(from);
        let plain = if scalar.is_signed() { code.clone() } else { Code::call("i32", &code) };
        match scalar {
            _ if how != Conversion::default() => self.refuse("WGSL has no 64-bit integers to round to"),
            Scalar::Float => self.tested("long_from_float", code.to_string(), plain),
            Scalar::UInt => self.tested("long_positive", plain.to_string(), plain),
            _ => plain,
        }
    }

    fn long_operation(&mut self, operator: Binary, left: &Expression, right: &Expression) -> Code {
        let (function, first) = match operator {
            Binary::Add => ("long_add", self.value(left)),
            Binary::Subtract => ("long_subtract", self.value(left)),
            Binary::Multiply => ("long_multiply", self.value(left)),
            Binary::ShiftLeft => ("long_shift_left", self.value(left)),
            Binary::ShiftRight => ("long_shift_right", self.magnitude(left)),
            Binary::Divide => ("long_divide", self.magnitude(left)),
            Binary::Remainder => ("long_modulo", self.magnitude(left)),
            _ => return self.value(left).binary(operator.symbol(), &self.value(right)),
        };
        let second = if operator.divides() { self.magnitude(right) } else { self.value(right) };
        let arguments = format!("{first}, {second}");
        match operator {
            Binary::Add | Binary::Subtract | Binary::Multiply => {
                self.tested(function, arguments, first.binary(operator.symbol(), &second))
            }
            _ => Code::call(self.library(function), format!("{arguments}, {}u", line_word(self.line))),
        }
    }
}
