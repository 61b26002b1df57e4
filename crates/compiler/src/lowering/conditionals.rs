//! The operators that evaluate only some of their operands: `?:`, `&&` and `||`.

use super::identities::arithmetic_identity;
use super::state::Lowering;
use super::values::Operand;
use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Expression, Statement};
use crate::syntax::tree;
use crate::types::{Qualified, Scalar, Type};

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

    /// With `wants_lvalue`, it gives the object that it chooses, if both sides are objects of one type.
    pub(super) fn conditional(
        &mut self,
        condition: &tree::Expression,
        sides: [&tree::Expression; 2],
        wants_lvalue: bool,
    ) -> Result<Operand> {
        let span = condition.span;
        let condition = self.value(condition)?;
        let condition = self.user_converted(condition, &Type::BOOL, true)?;
        if self.body.frame.is_folding
            && condition.ty.is_integer()
            && let Some(lanes) = condition.constant()
        {
            return self.folded_conditional(sides, usize::from(lanes == [0])).map(Operand::Value);
        }
        let mut then = self.side(sides[0], wants_lvalue)?;
        let mut otherwise = self.side(sides[1], wants_lvalue)?;
        self.span = span;
        let lanes = condition.ty.lanes();
        if lanes > 1 {
            // A vector chooses lane by lane, so both sides are evaluated.
            self.block.extend(then.effects);
            self.block.extend(otherwise.effects);
            let (scalar, _) = self.common_type(&then.value, &otherwise.value)?;
            return self.selection(otherwise.value, then.value, condition, (scalar, lanes)).map(Operand::Value);
        }
        let Qualified { ty, identity, .. } = self.conditional_type(&then.value, &otherwise.value)?;
        let gives_object = (wants_lvalue || self.has_copy_constructor(&ty))
            && then.value.source_type() == otherwise.value.source_type()
            && self.is_lvalue(&then.value)
            && self.is_lvalue(&otherwise.value);
        for side in [&mut then, &mut otherwise] {
            let (effects, value) = self.collecting(|this| {
                if gives_object {
                    Ok(this.pointer_to(side.value.clone()))
                } else {
                    this.copied(side.value.clone(), &ty)
                }
            });
            side.effects.extend(effects);
            side.value = value?;
        }
        if gives_object {
            let ty = self.conditional_type(&then.value, &otherwise.value)?.ty;
            let pointer = self.choose(condition, ty, then, otherwise)?;
            return self.dereference(pointer).map(Operand::Object);
        }
        let value = self.choose(condition, ty, then, otherwise)?;
        Ok(Operand::Value(self.rvalue(value).known_as(identity)))
    }

    fn side(&mut self, side: &tree::Expression, wants_lvalue: bool) -> Result<Deferred> {
        let (effects, value) = self.collecting(|this| this.value_or_lvalue(side, wants_lvalue));
        Ok(Deferred { effects, value: value? })
    }

    /// In a `constexpr` function, the side that is not taken may call it for ever. So its calls are not worked out.
    fn folded_conditional(&mut self, sides: [&tree::Expression; 2], taken: usize) -> Result<Expression> {
        let value = self.value(sides[taken])?;
        let outer = std::mem::replace(&mut self.body.frame.wants_only_type, true);
        let other = self.catching_errors(|this| this.value(sides[1 - taken]));
        self.body.frame.wants_only_type = outer;
        let Ok(other) = other else { return Ok(value) };
        let Qualified { ty, identity, .. } = self.conditional_type(&value, &other)?;
        Ok(self.convert_implicitly(value, &ty)?.known_as(identity))
    }

    fn conditional_type(&self, then: &Expression, otherwise: &Expression) -> Result<Qualified> {
        let ty = match (&then.ty, &otherwise.ty) {
            // C++ does not promote two values of one type.
            _ if self.is_cpp() && then.source_type() == otherwise.source_type() => return Ok(then.source_type()),
            (Type::Number(..), Type::Number(..)) => {
                let (scalar, lanes) = self.common_type(then, otherwise)?;
                let identity = arithmetic_identity(scalar, &[then, otherwise]);
                return Ok(Qualified { identity, ..Qualified::private(Type::Number(scalar, lanes)) });
            }
            // A null pointer takes the type of the other side, and a pointer to const comes before a plain one.
            (_, Type::Pointer(target)) if then.constant().is_some() || (self.is_cpp() && target.is_const) => {
                &otherwise.ty
            }
            _ => &then.ty,
        };
        Ok(Qualified::private(ty.clone()))
    }

    /// `&&` or `||` on scalars.
    pub(super) fn short_circuit(
        &mut self,
        operator: Binary,
        left: Expression,
        mut right: Deferred,
    ) -> Result<Expression> {
        let left = self.user_converted(left, &Type::BOOL, true)?;
        let (effects, value) = self.collecting(|this| this.user_converted(right.value, &Type::BOOL, true));
        right.effects.extend(effects);
        right.value = converted(self.truth(value?)?, Scalar::Bool, 1);
        let decided = |answer| Deferred { effects: Vec::new(), value: constant(Scalar::Int, answer) };
        let value = if operator == Binary::And {
            self.choose(left, Type::INT, right, decided(0))?
        } else {
            self.choose(left, Type::INT, decided(1), right)?
        };
        Ok(value.known_as(self.truth_identity()))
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
