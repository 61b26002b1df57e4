//! The operators that evaluate only some of their operands: `?:`, `&&` and `||`.

use super::state::Lowering;
use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Expression, Statement};
use crate::syntax::tree;
use crate::types::{Scalar, Type};

/// An operand that may not be evaluated, with the statements that must run if it is.
pub(super) struct Deferred {
    pub effects: Block,
    pub value: Expression,
}

impl Lowering {
    pub(super) fn deferred(&mut self, expression: &tree::Expression) -> Result<Deferred> {
        let (effects, value) = self.collecting(|this| this.value(expression));
        Ok(Deferred { effects, value: value? })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &tree::Expression,
        then: &tree::Expression,
        otherwise: &tree::Expression,
    ) -> Result<Expression> {
        let span = condition.span;
        let condition = self.value(condition)?;
        if self.body.frame.is_folding
            && condition.ty.is_integer()
            && let Some(lanes) = condition.constant()
        {
            return self.value(if lanes == [0] { otherwise } else { then });
        }
        let then = self.deferred(then)?;
        let otherwise = self.deferred(otherwise)?;
        self.span = span;
        let lanes = condition.ty.lanes();
        if lanes > 1 {
            // A vector chooses lane by lane, so both sides are evaluated.
            self.block.extend(then.effects);
            self.block.extend(otherwise.effects);
            let (scalar, _) = self.common_type(&then.value, &otherwise.value)?;
            return self.selection(otherwise.value, then.value, condition, (scalar, lanes));
        }
        let ty = self.conditional_type(&then.value, &otherwise.value)?;
        self.choose(condition, ty, then, otherwise)
    }

    fn conditional_type(&self, then: &Expression, otherwise: &Expression) -> Result<Type> {
        Ok(match (&then.ty, &otherwise.ty) {
            // C++ does not promote two values of one type.
            (one, other) if self.is_cpp() && one == other => one.clone(),
            (Type::Number(..), Type::Number(..)) => {
                let (scalar, lanes) = self.common_type(then, otherwise)?;
                Type::Number(scalar, lanes)
            }
            // A null pointer takes the type of the other side.
            (_, Type::Pointer(_)) if then.constant().is_some() => otherwise.ty.clone(),
            _ => then.ty.clone(),
        })
    }

    /// `&&` or `||` on scalars.
    pub(super) fn short_circuit(
        &mut self,
        operator: Binary,
        left: Expression,
        mut right: Deferred,
    ) -> Result<Expression> {
        right.value = converted(self.truth(right.value)?, Scalar::Bool, 1);
        let decided = |answer| Deferred { effects: Vec::new(), value: constant(Scalar::Int, answer) };
        if operator == Binary::And {
            self.choose(left, Type::INT, right, decided(0))
        } else {
            self.choose(left, Type::INT, decided(1), right)
        }
    }

    /// Evaluates one of two operands, and gives its value as a `ty`.
    fn choose(
        &mut self,
        condition: Expression,
        ty: Type,
        mut then: Deferred,
        mut otherwise: Deferred,
    ) -> Result<Expression> {
        let condition = self.truth(condition)?;
        for side in [&mut then, &mut otherwise] {
            side.value = if ty == Type::Void { nothing() } else { self.convert_implicitly(side.value.clone(), &ty)? };
        }
        if let Some(&[bits]) = condition.constant() {
            let chosen = if bits != 0 { then } else { otherwise };
            self.block.extend(chosen.effects);
            return Ok(chosen.value);
        }
        let result = self.result_variable(ty);
        if let Some(result) = result {
            let line = self.span.line;
            then.effects.push(Statement { line, action: Action::assign(result, then.value) });
            otherwise.effects.push(Statement { line, action: Action::assign(result, otherwise.value) });
        }
        self.emit(Action::If { condition, then: then.effects, otherwise: otherwise.effects });
        Ok(self.read_result(result))
    }
}
