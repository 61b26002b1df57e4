//! Assignments, and the operators that change their operand, such as `+=` and `++`.

use super::state::Lowering;
use super::values::{Object, Operand};
use crate::arithmetic::Binary;
use crate::builders::constant;
use crate::diagnostic::{Result, Span};
use crate::ir::{Expression, Place};
use crate::syntax::tree;
use crate::types::{Scalar, Type};

impl Lowering {
    pub(super) fn assignment(
        &mut self,
        target: &tree::Expression,
        at: Span,
        operator: Option<Binary>,
        value: &tree::Expression,
    ) -> Result<Operand> {
        let operand = self.expression(target)?;
        self.span = target.span;
        let object = self.writable(operand)?;
        let right = self.value_for(value, &object.ty())?;
        self.span = at;
        if object.qualified.ty.is_aggregate() {
            let operands = [self.read(Operand::Object(object.clone())), right.clone()];
            if let Some(result) = self.overloaded(&format!("{}=", operator.map_or("", Binary::symbol)), &operands)? {
                return Ok(result);
            }
        }
        Ok(Operand::Value(match operator {
            Some(operator) => self.update(object, operator, right, false)?,
            None => self.store(object, right)?,
        }))
    }

    /// `object = object operator right`, giving the old value or the new.
    fn update(
        &mut self,
        mut object: Object,
        operator: Binary,
        right: Expression,
        gives_old: bool,
    ) -> Result<Expression> {
        // The address is worked out once, for both the read and the write.
        if let Place::Deref(pointer) = object.place {
            object.place = Place::Deref(self.evaluate_now(pointer));
        }
        let old = self.read(Operand::Object(object.clone()));
        let old = if gives_old { self.evaluate_now(old) } else { old };
        let new = self.operation(operator, old.clone(), right)?;
        let new = self.store(object, new)?;
        Ok(if gives_old { old } else { new })
    }

    /// `++` or `--`. `gives_old` is for the form that follows its operand, as in `x++`.
    pub(super) fn step(&mut self, operand: Operand, operator: Binary, gives_old: bool) -> Result<Operand> {
        let object = self.writable(operand)?;
        if object.qualified.ty.is_aggregate() {
            // C++ tells `x++` from `++x` by a further operand.
            let mut operands = vec![self.read(Operand::Object(object.clone()))];
            if gives_old {
                operands.push(constant(Scalar::Int, 0));
            }
            if let Some(result) = self.overloaded(&operator.symbol().repeat(2), &operands)? {
                return Ok(result);
            }
        }
        if matches!(object.ty(), Type::Number(scalar, 2..) if scalar.is_float()) {
            return self.span.invalid("++ and -- do not work on a vector of floats. Use += or -=.");
        }
        Ok(Operand::Value(self.update(object, operator, constant(Scalar::Int, 1), gives_old)?))
    }
}
