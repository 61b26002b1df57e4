//! Numbers, strings, and the literals of vectors and structs.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::values::Operand;
use crate::arithmetic::{from_real, saturated};
use crate::builders::{constant, converted, node};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Severity, Span};
use crate::ir::{Expression, Node};
use crate::literals::{hexadecimal_float, integer};
use crate::syntax::tree::{self, Initializer};
use crate::types::{Qualified, Scalar, Space, Type};

impl Lowering {
    pub(super) fn number_literal(&mut self, written: &str) -> Result<Expression> {
        if let Some((value, decimal, suffix)) = integer(written) {
            let allowed = |scalar: &Scalar| {
                let sign = if suffix.contains('u') { !scalar.is_signed() } else { scalar.is_signed() || !decimal };
                sign && (scalar.size() == 8 || !suffix.contains('l'))
                    && saturated(*scalar, value.into()) == value.into()
            };
            let scalar = [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(allowed).unwrap_or(Scalar::ULong);
            return Ok(constant(scalar, value));
        }
        let text = written.to_ascii_lowercase();
        let (digits, suffixed) = text.strip_suffix('f').map_or((&*text, false), |digits| (digits, true));
        let scalar = if self.program.double_literals && !suffixed { Scalar::Double } else { Scalar::Float };
        let decimal =
            || if scalar == Scalar::Float { digits.parse::<f32>().ok().map(f64::from) } else { digits.parse().ok() };
        let Some(value) = hexadecimal_float(digits).or_else(|| decimal().filter(|_| digits.contains(['.', 'e'])))
        else {
            return self
                .span
                .invalid(format!("{} is not a number that C knows. A float is written like 2.0f.", quoted(written)));
        };
        if !suffixed
            && !self.program.double_literals
            && !self.program.notes.iter().any(|note| note.kind == DiagnosticKind::SinglePrecisionLiteral)
        {
            let message =
                format!("{written} is taken as a float, since this source uses no double. Write {written}f to say so.");
            let kind = DiagnosticKind::SinglePrecisionLiteral;
            self.program.notes.push(Diagnostic { severity: Severity::Note, span: self.span, kind, message });
        }
        Ok(constant(scalar, from_real(scalar, value)))
    }

    pub(super) fn string_literal(&mut self, bytes: &[u8]) -> Operand {
        let ty = Type::Array(Rc::new(Type::Number(Scalar::Char, 1)), bytes.len() as u32 + 1);
        let variable = self.variable("a string", Qualified { ty, space: Space::Constant, is_const: true });
        let fill = |this: &mut Self| {
            this.clear(variable);
            this.store_string(variable, 0, bytes);
        };
        let (block, ()) = self.apart(fill);
        self.program.constants.extend(block);
        Operand::Object(self.object_of(variable))
    }

    pub(super) fn compound_literal(&mut self, ty: Type, values: &Initializer) -> Result<Operand> {
        self.require_size(ty.element())?;
        let temporary = self.temporary(ty);
        self.initialize(temporary, values).map(|_| Operand::Object(self.object_of(temporary)))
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
            let (own, own_lanes) = self.number(part)?;
            if own_lanes > 1 && own != scalar {
                return self.span.invalid(format!(
                    "The type {} cannot be part of {}. Use convert_{}{own_lanes}.",
                    part.ty,
                    ty.with_article(),
                    scalar.name()
                ));
            }
            *part = converted(part.clone(), scalar, own_lanes);
        }
        match parts.iter().map(|part| usize::from(part.ty.lanes())).sum::<usize>() {
            given if given == usize::from(lanes) => Ok(node(ty, Node::Compose(parts))),
            given => {
                self.span.invalid(format!("The type {ty} needs {lanes} values, or one for all, but this has {given}."))
            }
        }
    }
}
