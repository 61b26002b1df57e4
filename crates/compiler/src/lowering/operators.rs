//! The typing of operators: promotions, vectors and pointer arithmetic.

use super::identities::arithmetic_identity;
use super::state::Lowering;
use crate::arithmetic::Binary;
use crate::builders::{applied, as_truth, constant, converted, negated, node, number_like, offset};
use crate::builtins::PICK;
use crate::diagnostic::Result;
use crate::ir::{Expression, Node};
use crate::syntax::tree::Prefix;
use crate::types::{Scalar, Type};

impl Lowering {
    /// The scalar and the lanes of a value that must be a number.
    pub(super) fn number(&self, value: &Expression) -> Result<(Scalar, u8)> {
        match value.ty {
            Type::Number(Scalar::Half, _) => {
                self.span.unsupported("NDRange Lab has half only as storage. Use vload_half and vstore_half.")
            }
            Type::Number(scalar, lanes) => Ok((scalar, lanes)),
            Type::Pointer(_) => self.span.invalid(format!(
                "A number is needed here, not {}. Is an index such as [i] missing?",
                value.ty.with_article()
            )),
            _ => self.span.invalid(format!("A number is needed here, not {}.", value.ty.with_article())),
        }
    }

    /// The usual arithmetic conversions, with OpenCL's rules for vectors.
    pub(super) fn common_type(&self, left: &Expression, right: &Expression) -> Result<(Scalar, u8)> {
        // A scalar may join a vector if it loses nothing by that, or is a constant.
        let fits = |value: &Expression, from: Scalar, to: Scalar| {
            if from.is_float() == to.is_float() {
                from.size() <= to.size() || value.constant().is_some()
            } else {
                to.is_float()
            }
        };
        match (self.number(left)?, self.number(right)?) {
            ((a, 1), (b, 1)) => Ok((a.max(b).promoted(), 1)),
            (a, b) if a == b => Ok(a),
            ((from, 1), (to, lanes)) if fits(left, from, to) => Ok((to, lanes)),
            ((to, lanes), (from, 1)) if fits(right, from, to) => Ok((to, lanes)),
            _ => self.span.invalid(format!(
                "The types {} and {} do not mix. Vectors change type only by convert_.",
                left.ty, right.ty
            )),
        }
    }

    /// An integer that is not 0 if `value` counts as true.
    pub(super) fn truth(&self, value: Expression) -> Result<Expression> {
        if value.ty.target().is_some() {
            return Ok(converted(value, Scalar::UInt, 1));
        }
        if value.ty.is_integer() {
            return Ok(value);
        }
        let (_, lanes) = self.number(&value)?;
        if lanes > 1 {
            return self.span.invalid("A vector is not one truth value. Use any() or all().");
        }
        Ok(converted(value, Scalar::Bool, 1))
    }

    pub(super) fn operation(&self, operator: Binary, left: Expression, right: Expression) -> Result<Expression> {
        if left.ty.target().is_some() || right.ty.target().is_some() {
            return self.pointer_operation(operator, left, right);
        }
        self.check_enum_operands(operator, &left, &right)?;
        let (scalar, lanes) = self.operand_type(operator, &left, &right)?;
        let identity = match operator {
            _ if operator.gives_truth() => self.truth_identity(),
            Binary::ShiftLeft | Binary::ShiftRight => arithmetic_identity(scalar, &[&left]),
            _ => arithmetic_identity(scalar, &[&left, &right]),
        };
        let takes_floats = operator.gives_truth()
            || matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide);
        if scalar.is_float() && !takes_floats {
            let remedy = if operator == Binary::Remainder { "Use fmod." } else { "For a power, use pow." };
            return self.span.invalid(format!("This operator works only on integers. {remedy}"));
        }
        let right = converted(right, scalar, lanes);
        let is_within_width = matches!(right.constant(), Some(&[count]) if count < u64::from(8 * scalar.size()));
        let operator = match operator {
            _ if self.semantics().shifts_wrap || is_within_width => operator,
            Binary::ShiftLeft => Binary::ShiftLeftOut,
            Binary::ShiftRight => Binary::ShiftRightOut,
            _ => operator,
        };
        let value = applied(operator, converted(left, scalar, lanes), right);
        Ok(if operator.gives_truth() { as_truth(value) } else { value }.known_as(identity))
    }

    /// What both operands are converted to. A shift keeps the type of its left one.
    fn operand_type(&self, operator: Binary, left: &Expression, right: &Expression) -> Result<(Scalar, u8)> {
        let (scalar, lanes) = self.number(left)?;
        let (count, count_lanes) = self.number(right)?;
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        if !is_shift || (count_lanes != 1 && count_lanes != lanes) {
            return self.common_type(left, right);
        }
        if count.is_float() {
            // The caller refuses this, as it does any shift of floats.
            return Ok((count, lanes));
        }
        Ok((if lanes == 1 { scalar.promoted() } else { scalar }, lanes))
    }

    fn pointer_operation(&self, operator: Binary, left: Expression, right: Expression) -> Result<Expression> {
        let stride = |pointer: &Expression| pointer.ty.target().map_or(1, |target| i64::from(target.ty.size().max(1)));
        let address = |pointer| converted(pointer, Scalar::UInt, 1);
        let is_address = |value: &Expression| value.ty.target().is_some() || value.ty.is_integer();
        match operator {
            Binary::Add if left.ty.is_integer() => self.pointer_operation(operator, right, left),
            Binary::Add | Binary::Subtract if right.ty.is_integer() => {
                let stride = if operator == Binary::Add { stride(&left) } else { -stride(&left) };
                Ok(offset(left, right, stride))
            }
            Binary::Subtract if left.ty.target().is_some() && right.ty.target().is_some() => {
                let size = constant(Scalar::Int, stride(&left) as u64);
                let bytes = converted(applied(operator, address(left), address(right)), Scalar::Int, 1);
                let ptrdiff_t = Scalar::integer(self.semantics().pointer_bits / 8, true);
                Ok(converted(applied(Binary::Divide, bytes, size), ptrdiff_t, 1))
            }
            _ if operator.gives_truth() && is_address(&left) && is_address(&right) => {
                Ok(applied(operator, address(left), address(right)).known_as(self.truth_identity()))
            }
            _ => self.span.invalid(format!(
                "This operator cannot take {} and {}. Is an index such as [i] missing?",
                left.ty.with_article(),
                right.ty.with_article()
            )),
        }
    }

    pub(super) fn unary_operation(&self, operator: Prefix, value: Expression) -> Result<Expression> {
        let int = |value: i32| constant(Scalar::Int, value as u64);
        if matches!(operator, Prefix::Not) {
            return self.operation(Binary::Equal, value, int(0));
        }
        let (scalar, lanes) = self.number(&value)?;
        let identity = arithmetic_identity(scalar, &[&value]);
        let value = converted(value, if lanes == 1 { scalar.promoted() } else { scalar }, lanes);
        match operator {
            Prefix::Minus => Ok(negated(value).known_as(identity)),
            Prefix::Complement => self.operation(Binary::BitXor, value, int(-1)),
            _ => Ok(self.rvalue(value).known_as(identity)),
        }
    }

    /// `select(no, yes, choice)`: a vector chooses by each lane's top bit, and a scalar by not being 0.
    pub(super) fn selection(
        &self,
        no: Expression,
        yes: Expression,
        choice: Expression,
        (scalar, lanes): (Scalar, u8),
    ) -> Result<Expression> {
        let (choice_scalar, choice_lanes) = self.number(&choice)?;
        if choice_scalar.is_float() || choice_lanes != lanes || (lanes > 1 && choice_scalar.size() != scalar.size()) {
            return self.span.invalid(format!(
                "A {} cannot choose among values of {}.",
                choice.ty,
                Type::Number(scalar, lanes)
            ));
        }
        let choice =
            if lanes == 1 { choice } else { converted(choice, Scalar::integer(choice_scalar.size(), true), lanes) };
        let zero = number_like(&choice, 0);
        let choice = applied(if lanes == 1 { Binary::NotEqual } else { Binary::Less }, choice, zero);
        let arguments = vec![converted(no, scalar, lanes), converted(yes, scalar, lanes), choice];
        Ok(node(Type::Number(scalar, lanes), Node::Builtin(&PICK, arguments)))
    }
}
