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
        let (target_effects, operand) = self.collecting(|this| this.lvalue(target));
        self.span = target.span;
        let object = self.writable(operand?)?;
        // C++ works out the right side first. C leaves the order open.
        let right = self.value_for(self.assigned_value(&object.qualified.ty, value), &object.qualified)?;
        let right = self.before(right, target_effects);
        self.span = at;
        if object.may_have_operators() {
            let operands = [self.read(Operand::Object(object.clone())), right.clone()];
            if let Some(result) = self.overloaded(&format!("{}=", operator.map_or("", Binary::symbol)), &operands)? {
                return Ok(result);
            }
        }
        if let Some(operator) = operator {
            let right = self.numeric(right)?;
            return self.update(object, operator, right, false);
        }
        self.check_enum_conversion(&right, &object.qualified)?;
        if self.assign_members(&object, &right)? {
            return Ok(Operand::Object(object));
        }
        let stored = self.store(object.clone(), right)?;
        Ok(self.assigned(object, stored))
    }

    /// What an assignment gives. In C++ that is its object, which need not be read again.
    fn assigned(&self, object: Object, stored: Expression) -> Operand {
        if self.is_cpp() {
            Operand::Object(Object { constant: Some(stored), ..object })
        } else {
            Operand::Value(stored)
        }
    }

    /// `object = object operator right`, giving the old value or the new.
    fn update(&mut self, mut object: Object, operator: Binary, right: Expression, gives_old: bool) -> Result<Operand> {
        // The address is worked out once, for both the read and the write.
        if let Place::Deref(pointer) = object.place {
            object.place = Place::Deref(self.evaluate_now(pointer));
        }
        let old = self.read(Operand::Object(object.clone()));
        let old = if gives_old { self.evaluate_now(old) } else { old };
        let new = self.operation(operator, old.clone(), right)?;
        let new = self.store(object.clone(), new)?;
        Ok(if gives_old { Operand::Value(old) } else { self.assigned(object, new) })
    }

    /// `++` or `--`. `gives_old` is for the form that follows its operand, as in `x++`.
    pub(super) fn step(&mut self, operand: Operand, operator: Binary, gives_old: bool) -> Result<Operand> {
        let object = self.writable(operand)?;
        if object.may_have_operators() {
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
        self.update(object, operator, constant(Scalar::Int, 1), gives_old)
    }
}
