//! Lowers expressions, with WGSL's meaning where C has another.

use naga::{BinaryOperator, RelationalFunction, ScalarKind, UnaryOperator};
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::converted;
use ndrange_compiler::ir::{Expression, Place};
use ndrange_compiler::types::{Scalar, Type};

use crate::body::{Body, NagaExpression, Value, moved};
use crate::term::{Term, folded};
use crate::types::{Result, WORD_BYTES, refuse_extension};

/// A deeper expression is cut in two, which bounds every walk over one.
const MAX_DEPTH: u32 = 24;

/// The largest floats that an `i32` and a `u32` can hold. WGSL's conversions stop there.
const LARGEST_I32: f64 = 2_147_483_520.0;
const LARGEST_U32: f64 = 4_294_967_040.0;

impl Body<'_, '_> {
    /// Lowers an expression where naga emits it.
    pub fn evaluate(&mut self, handle: NagaExpression) -> Result<()> {
        self.move_to(self.function.expressions.get_span(handle));
        // A constant needs no statement, and may be a part of a larger one.
        if self.is_constant(handle) {
            return Ok(());
        }
        let value = self.lowered_expression(handle)?;
        let name = self.function.named_expressions.get(&handle);
        let value = if let Some(name) = name
            && let Value::Plain(value) = &value
            && value.constant().is_none()
        {
            // A `let` becomes a variable, so that the stepper can show it.
            let variable = self.named_variable(name, value.ty.clone());
            self.set_once.insert(variable);
            self.store(Place::Variable(variable), value.clone());
            Value::Plain(self.read(variable))
        } else if name.is_none() && self.info[handle].ref_count == 1 && !is_too_deep(&value) {
            self.pending.push(handle);
            value
        } else {
            self.saved_value(value)
        };
        self.values.insert(handle, value);
        Ok(())
    }

    /// Its parts have been emitted already, and only those that are not constants were given a value then.
    fn is_constant(&self, handle: NagaExpression) -> bool {
        let is_constant_part = |part: &NagaExpression| {
            use naga::Expression::{Compose, Constant, Literal, Splat, ZeroValue};
            let may_be_constant = matches!(
                self.function.expressions[*part],
                Compose { .. } | Constant(_) | Literal(_) | Splat { .. } | ZeroValue(_)
            );
            may_be_constant && !self.values.contains_key(part)
        };
        match &self.function.expressions[handle] {
            naga::Expression::Compose { components, .. } => components.iter().all(is_constant_part),
            naga::Expression::Splat { value, .. } => is_constant_part(value),
            _ => false,
        }
    }

    /// Takes the value for a use, after which it is no longer pending.
    pub fn value(&mut self, handle: NagaExpression) -> Result<Value> {
        if let Some(index) = self.pending.iter().rposition(|&pending| pending == handle) {
            self.pending.remove(index);
        }
        if let Some(value) = self.values.get(&handle) {
            return Ok(value.clone());
        }
        match self.constant(&self.function.expressions, handle)? {
            Some(constant) => Ok(Value::Plain(constant)),
            None => self.lowered_expression(handle),
        }
    }

    /// A reference becomes a pointer.
    pub fn plain(&mut self, handle: NagaExpression) -> Result<Expression> {
        Ok(match self.value(handle)? {
            Value::Plain(value) => value,
            Value::Reference(place, lane) => moved(self.address(place), WORD_BYTES * u32::from(lane.unwrap_or(0))),
        })
    }

    pub fn plain_values(&mut self, handles: &[NagaExpression]) -> Result<Vec<Expression>> {
        handles.iter().map(|&handle| self.plain(handle)).collect()
    }

    pub fn term(&mut self, handle: NagaExpression) -> Result<Term> {
        self.plain(handle).map(Term)
    }

    pub fn saved_term(&mut self, term: Term) -> Term {
        Term(self.saved(term.0))
    }

    pub fn type_of(&mut self, handle: NagaExpression) -> Result<Type> {
        self.lowering.types.resolved(&self.info[handle].ty)
    }

    fn lowered_expression(&mut self, handle: NagaExpression) -> Result<Value> {
        use naga::Expression as Form;
        let ty = self.type_of(handle)?;
        let value = match self.function.expressions[handle] {
            Form::FunctionArgument(index) => return Ok(self.arguments[index as usize].clone()),
            Form::LocalVariable(local) => {
                return Ok(Value::Reference(Place::Variable(self.locals[local.index()]), None));
            }
            Form::GlobalVariable(global) => return Ok(self.global(global)),
            Form::AccessIndex { base, index } => return self.constant_access(base, index),
            Form::Access { base, index } => return self.dynamic_access(base, index, ty),
            Form::Load { pointer } => self.load(pointer, ty)?,
            Form::Compose { ref components, .. } => {
                let parts = self.plain_values(components)?;
                self.composed(ty, parts)
            }
            Form::Splat { size, value } => {
                let value = self.term(value)?;
                converted(value.0.clone(), value.scalar(), size.into())
            }
            Form::Swizzle { size, vector, pattern } => {
                let vector = self.plain(vector)?;
                self.swizzle(vector, &pattern.map(|lane| lane as u8)[..size as usize])
            }
            Form::Unary { op, expr } => {
                let value = self.term(expr)?;
                match op {
                    UnaryOperator::Negate => value.negated().0,
                    UnaryOperator::LogicalNot => value.apply(Binary::Equal, 0).0,
                    UnaryOperator::BitwiseNot => (value ^ -1).0,
                }
            }
            Form::Binary { op, left, right } => {
                let left = self.plain(left)?;
                let right = self.plain(right)?;
                if left.ty.is_aggregate() || right.ty.is_aggregate() {
                    self.matrix_operation(op, left, right, ty)
                } else {
                    self.operation(op, Term(left), Term(right)).0
                }
            }
            Form::Select { condition, accept, reject } => {
                let reject = self.term(reject)?;
                let condition = self.term(condition)?;
                reject.unless(condition, self.term(accept)?).0
            }
            Form::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let lanes = self.term(argument)?;
                let operator = if fun == RelationalFunction::All { Binary::BitAnd } else { Binary::BitOr };
                folded(self.saved_term(lanes).lanes(), operator).0
            }
            Form::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = Vec::from_iter([Some(arg), arg1, arg2, arg3].into_iter().flatten());
                let arguments = self.plain_values(&handles)?;
                self.maths(fun, arguments, ty)?
            }
            Form::As { expr, .. } if ty.is_aggregate() => self.plain(expr)?,
            Form::As { expr, target } => {
                conversion(self.term(expr)?, target.kind, self.lowering.types.scalar(target)?).0
            }
            Form::Bitcast { expr, .. } => {
                let (scalar, _) = ty.number().expect("only numbers are cast");
                self.term(expr)?.bits_as(scalar).0
            }
            Form::ArrayLength(array) => self.array_length(array)?,
            Form::ImageLoad { .. } | Form::ImageSample { .. } | Form::ImageQuery { .. } => {
                let function = self.function;
                self.texture_expression(&function.expressions[handle], ty)?
            }
            _ => return refuse_extension(self.span()),
        };
        Ok(Value::Plain(value))
    }

    fn operation(&mut self, operator: BinaryOperator, left: Term, mut right: Term) -> Term {
        let operator = match operator {
            BinaryOperator::Add => Binary::Add,
            BinaryOperator::Subtract => Binary::Subtract,
            BinaryOperator::Multiply => Binary::Multiply,
            BinaryOperator::Divide => Binary::Divide,
            BinaryOperator::Modulo if left.scalar().is_float() => {
                let left = self.saved_term(left);
                let right = self.saved_term(right);
                return &left - &right * (&left / &right).call("trunc", &[]);
            }
            BinaryOperator::Modulo => Binary::Remainder,
            BinaryOperator::Equal => Binary::Equal,
            BinaryOperator::NotEqual => Binary::NotEqual,
            BinaryOperator::Less => Binary::Less,
            BinaryOperator::LessEqual => Binary::LessOrEqual,
            BinaryOperator::Greater => Binary::Greater,
            BinaryOperator::GreaterEqual => Binary::GreaterOrEqual,
            BinaryOperator::And | BinaryOperator::LogicalAnd => Binary::BitAnd,
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => Binary::BitOr,
            BinaryOperator::ExclusiveOr => Binary::BitXor,
            BinaryOperator::ShiftLeft => Binary::ShiftLeft,
            BinaryOperator::ShiftRight => Binary::ShiftRight,
        };
        // In WGSL, x / 0 is x and x % 0 is 0, just as for a divisor of 1.
        let may_be_zero = right.0.constant().is_none_or(|lanes| lanes.contains(&0));
        if operator.divides() && !left.scalar().is_float() && may_be_zero {
            let divisor = self.saved_term(right);
            right = divisor.unless(divisor.apply(Binary::Equal, 0), 1);
        }
        left.apply(operator, right)
    }
}

fn is_too_deep(value: &Value) -> bool {
    match value {
        Value::Plain(expression) | Value::Reference(Place::Deref(expression), _) => expression.depth > MAX_DEPTH,
        Value::Reference(Place::Variable(_), _) => false,
    }
}

fn conversion(value: Term, kind: ScalarKind, to: Scalar) -> Term {
    match kind {
        ScalarKind::Bool => value.apply(Binary::NotEqual, 0),
        ScalarKind::Sint if value.scalar().is_float() => value.min(LARGEST_I32).saturated_to(to),
        ScalarKind::Uint if value.scalar().is_float() => value.min(LARGEST_U32).saturated_to(to),
        _ => value.to(to),
    }
}
