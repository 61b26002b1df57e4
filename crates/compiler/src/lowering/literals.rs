//! Numbers, strings, and the literals of vectors and structs.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::values::Operand;
use crate::arithmetic::{from_real, saturated};
use crate::builders::{constant, converted, node};
use crate::diagnostic::{Result, Span};
use crate::ir::{Expression, Node};
use crate::literals::{IntegerLiteral, decimal_float, hexadecimal_float, integer};
use crate::syntax::tree::{self, Initializer};
use crate::types::{Identity, Qualified, Scalar, Space, Type};

/// The first of C's types for such a literal that can hold its value.
fn integer_type(value: u64, is_decimal: bool, suffix: &str) -> Scalar {
    for scalar in [Scalar::Int, Scalar::UInt, Scalar::Long] {
        let sign_fits = if suffix.contains('u') { !scalar.is_signed() } else { scalar.is_signed() || !is_decimal };
        let width_fits = scalar == Scalar::Long || !suffix.contains('l');
        if sign_fits && width_fits && saturated(scalar, value.into()) == value.into() {
            return scalar;
        }
    }
    Scalar::ULong
}

impl Lowering {
    pub(super) fn number_literal(&mut self, written: &str) -> Result<Expression> {
        if let Some(IntegerLiteral { value, is_decimal, suffix }) = integer(written) {
            let identity = if self.is_cpp() && suffix.contains("ll") { Identity::LongLong } else { Identity::Plain };
            return Ok(constant(integer_type(value, is_decimal, &suffix), value).known_as(identity));
        }
        let text = written.to_ascii_lowercase();
        let has_suffix = text.ends_with('f');
        let digits = text.strip_suffix('f').unwrap_or(&text);
        let scalar = if self.program.double_literals && !has_suffix { Scalar::Double } else { Scalar::Float };
        let Some(value) = hexadecimal_float(digits).or_else(|| decimal_float(digits, scalar)) else {
            return self
                .span
                .invalid(format!("{} is not a number that C knows. A float is written like 2.0f.", quoted(written)));
        };
        Ok(constant(scalar, from_real(scalar, value)))
    }

    pub(super) fn string_literal(&mut self, bytes: &[u8]) -> Operand {
        let ty = Type::Array(Rc::new(Type::Number(Scalar::Char, 1)), bytes.len() as u32 + 1);
        let variable =
            self.variable("a string", Qualified { is_const: true, ..Qualified::in_space(ty, Space::Constant) });
        let block = self.block_of(|this| {
            this.clear(variable);
            this.store_string(variable, 0, bytes);
        });
        self.program.constants.extend(block);
        Operand::Object(self.object_of(variable))
    }

    pub(super) fn compound_literal(&mut self, ty: Type, values: &Initializer) -> Result<Operand> {
        self.require_size(ty.element())?;
        let temporary = self.temporary(ty);
        self.initialize(temporary, values)?;
        Ok(Operand::Object(self.object_of(temporary)))
    }

    pub(super) fn vector_literal(&mut self, ty: Type, parts: &[tree::Expression], span: Span) -> Result<Expression> {
        let Type::Number(scalar, lanes) = ty else { return self.follows_from_an_error() };
        let mut parts = self.values(parts)?;
        self.span = span;
        if let [only] = &parts[..]
            && only.ty.lanes() == 1
        {
            return self.cast(only.clone(), &ty);
        }
        for part in &mut parts {
            let (part_scalar, part_lanes) = self.number(part)?;
            if part_lanes > 1 && part_scalar != scalar {
                return self.span.invalid(format!(
                    "The type {} cannot be part of {}. Use convert_{}{part_lanes}.",
                    part.ty,
                    ty.with_article(),
                    scalar.name()
                ));
            }
            *part = converted(part.clone(), scalar, part_lanes);
        }
        let given: usize = parts.iter().map(|part| usize::from(part.ty.lanes())).sum();
        if given != usize::from(lanes) {
            return self
                .span
                .invalid(format!("The type {ty} needs {lanes} values, or one for all, but this has {given}."));
        }
        Ok(node(ty, Node::Compose(parts)))
    }
}
