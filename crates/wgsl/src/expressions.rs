//! Lowers expressions, with WGSL's meaning where C has another.

use naga::{BinaryOperator, RelationalFunction, ScalarKind, TypeInner, UnaryOperator};
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::{constant, converted, offset, swizzled};
use ndrange_compiler::ir::{Action, Expression, Node, Place};
use ndrange_compiler::types::{Scalar, Type};

use crate::body::{Body, NagaExpression, Value, moved};
use crate::term::{Term, folded};
use crate::types::{Result, part_of};

/// A deeper expression is cut in two, which bounds every walk over one.
const DEEPEST: u32 = 24;

/// The largest floats that an `i32` and a `u32` can hold. WGSL's conversions stop there.
const LARGEST_I32: f64 = 2_147_483_520.0;
const LARGEST_U32: f64 = 4_294_967_040.0;

impl Body<'_, '_> {
    pub fn evaluate(&mut self, handle: NagaExpression) -> Result<()> {
        self.move_to(self.function.expressions.get_span(handle));
        // A constant needs no statement, and may be a part of a larger one.
        if self.is_constant(handle) {
            return Ok(());
        }
        let value = match (self.lowered_expression(handle)?, self.function.named_expressions.get(&handle)) {
            (Value::Plain(value), Some(name)) if value.constant().is_none() => {
                let variable = self.named_variable(name, value.ty.clone());
                self.unchanging.insert(variable);
                self.store(Place::Variable(variable), value);
                Value::Plain(self.read(variable))
            }
            (value, name) => {
                let is_deep = matches!(&value, Value::Plain(own) | Value::Reference(Place::Behind(own), _) if own.depth > DEEPEST);
                if name.is_none() && self.info[handle].ref_count == 1 && !is_deep {
                    self.waiting.push(handle);
                    value
                } else {
                    self.kept_value(value)
                }
            }
        };
        self.values.insert(handle, value);
        Ok(())
    }

    /// Its parts have been met already, and have a value only if they are no constants.
    fn is_constant(&self, handle: NagaExpression) -> bool {
        let is_constant_part = |part: &NagaExpression| {
            use naga::Expression::{Compose, Constant, Literal, Splat, ZeroValue};
            let may_be = matches!(
                self.function.expressions[*part],
                Compose { .. } | Constant(_) | Literal(_) | Splat { .. } | ZeroValue(_)
            );
            may_be && !self.values.contains_key(part)
        };
        match &self.function.expressions[handle] {
            naga::Expression::Compose { components, .. } => components.iter().all(is_constant_part),
            naga::Expression::Splat { value, .. } => is_constant_part(value),
            _ => false,
        }
    }

    pub fn value(&mut self, handle: NagaExpression) -> Result<Value> {
        if let Some(place) = self.waiting.iter().rposition(|&own| own == handle) {
            self.waiting.remove(place);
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
            Value::Reference(place, lane) => moved(self.address(place), 4 * u32::from(lane.unwrap_or(0))),
        })
    }

    pub fn term(&mut self, handle: NagaExpression) -> Result<Term> {
        self.plain(handle).map(Term)
    }

    pub fn kept_term(&mut self, term: Term) -> Term {
        Term(self.kept(term.0))
    }

    pub fn type_of(&mut self, handle: NagaExpression) -> Result<Type> {
        self.shared.types.resolved(&self.info[handle].ty)
    }

    fn inner_type(&self, handle: NagaExpression) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.shared.module.types)
    }

    fn lowered_expression(&mut self, handle: NagaExpression) -> Result<Value> {
        use naga::Expression as Form;
        let ty = self.type_of(handle)?;
        Ok(Value::Plain(match self.function.expressions[handle] {
            Form::FunctionArgument(place) => return Ok(self.arguments[place as usize].clone()),
            Form::LocalVariable(local) => {
                return Ok(Value::Reference(Place::Variable(self.locals[local.index()]), None));
            }
            Form::GlobalVariable(global) => return Ok(self.global(global)),
            Form::AccessIndex { base, index } => return self.fixed_access(base, index),
            Form::Access { base, index } => return self.access(base, index, ty),
            Form::Load { pointer } => self.load(pointer, ty)?,
            Form::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.plain(part)).collect::<Result<_>>()?;
                self.composed(ty, parts)
            }
            Form::Splat { size, value } => {
                let value = self.term(value)?;
                converted(value.0.clone(), value.scalar(), size.into())
            }
            Form::Swizzle { size, vector, pattern } => {
                let vector = self.plain(vector)?;
                self.picked(vector, &pattern.map(|lane| lane as u8)[..size as usize])
            }
            Form::Unary { op, expr } => {
                let value = self.term(expr)?;
                match op {
                    UnaryOperator::Negate => value.negated().0,
                    UnaryOperator::LogicalNot => value.with(Binary::Equal, 0).0,
                    UnaryOperator::BitwiseNot => (value ^ -1).0,
                }
            }
            Form::Binary { op, left, right } => match (self.plain(left)?, self.plain(right)?) {
                (left, right) if left.ty.is_aggregate() || right.ty.is_aggregate() => {
                    self.matrix_operation(op, left, right, ty)
                }
                (left, right) => self.operation(op, Term(left), Term(right)).0,
            },
            Form::Select { condition, accept, reject } => {
                self.term(reject)?.unless(self.term(condition)?, self.term(accept)?).0
            }
            Form::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let lanes = self.term(argument)?;
                let operator = if fun == RelationalFunction::All { Binary::BitAnd } else { Binary::BitOr };
                folded(self.kept_term(lanes).lanes(), operator).0
            }
            Form::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments =
                    [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|argument| self.plain(argument));
                let arguments = arguments.collect::<Result<_>>()?;
                self.maths(fun, arguments, ty)?
            }
            Form::As { expr, .. } if ty.is_aggregate() => self.plain(expr)?,
            Form::As { expr, target } => conversion(self.term(expr)?, target.kind, self.shared.types.scalar(target)?).0,
            Form::Bitcast { expr, .. } => self.term(expr)?.bits_as(ty.number().expect("only numbers are cast").0).0,
            Form::ArrayLength(array) => self.array_length(array)?,
            Form::ImageLoad { .. } | Form::ImageSample { .. } | Form::ImageQuery { .. } => {
                let function = self.function;
                self.texture_expression(&function.expressions[handle], ty)?
            }
            _ => {
                return self.span().unsupported("NDRange Lab does not take subgroups, nor WGSL's other extensions.");
            }
        }))
    }

    pub fn global(&mut self, global: naga::Handle<naga::GlobalVariable>) -> Value {
        let variable = *self.resources.get(&global).unwrap_or(&self.shared.globals[&global]);
        match self.read(variable) {
            handle if self.shared.module.global_variables[global].space == naga::AddressSpace::Handle => {
                Value::Plain(handle)
            }
            pointer if pointer.ty.target().is_some() => Value::behind(pointer),
            _ => Value::Reference(Place::Variable(variable), None),
        }
    }

    /// The type of a value, or of what a reference refers to.
    fn referent(&mut self, handle: NagaExpression) -> Result<Type> {
        match self.inner_type(handle).pointer_base_type() {
            Some(base) => self.shared.types.resolved(&base),
            None => self.type_of(handle),
        }
    }

    fn load(&mut self, pointer: NagaExpression, ty: Type) -> Result<Expression> {
        if self.is_atomic(pointer) {
            return self.atomic_load(pointer, ty);
        }
        Ok(match self.value(pointer)? {
            Value::Reference(Place::Variable(variable), Some(lane)) => swizzled(self.read(variable), vec![lane]),
            Value::Reference(place, _) => Expression::new(ty, Node::Read(place)),
            Value::Plain(_) => unreachable!("naga loads only through a pointer"),
        })
    }

    pub fn is_atomic(&self, pointer: NagaExpression) -> bool {
        self.inner_type(pointer).is_atomic_pointer(&self.shared.module.types)
    }

    /// `id.x` reads only that ID, from which the page can tell which axes a shader uses.
    fn picked(&mut self, vector: Expression, lanes: &[u8]) -> Expression {
        match (&*vector.node, lanes) {
            (Node::Compose(ids), [lane]) if self.is_stable(&vector) => ids[usize::from(*lane)].clone(),
            (Node::Compose(ids), _) if self.is_stable(&vector) => {
                Term::vector(lanes.iter().map(|&lane| Term(ids[usize::from(lane)].clone()))).0
            }
            _ => swizzled(vector, lanes.into()),
        }
    }

    fn fixed_access(&mut self, base: NagaExpression, index: u32) -> Result<Value> {
        let whole = self.referent(base)?;
        Ok(match self.value(base)? {
            Value::Plain(vector) if !whole.is_aggregate() => Value::Plain(self.picked(vector, &[index as u8])),
            Value::Plain(aggregate) => Value::Plain(self.part(aggregate, index)),
            Value::Reference(place @ Place::Variable(_), _) if !whole.is_aggregate() => {
                Value::Reference(place, Some(index as u8))
            }
            Value::Reference(place, _) => Value::behind(moved(self.address(place), part_of(&whole, index).1)),
        })
    }

    fn access(&mut self, base: NagaExpression, index: NagaExpression, ty: Type) -> Result<Value> {
        let whole = self.referent(base)?;
        let value = self.value(base)?;
        let mut index = self.plain(index)?;
        let length = if let Type::Array(_, length) = whole { length } else { whole.lanes().into() };
        // A whole variable has bounds of its own, but an index into a row or a member can stray within them.
        let is_inner = matches!(
            self.function.expressions[base],
            naga::Expression::Access { .. } | naga::Expression::AccessIndex { .. }
        );
        if length > 0 && (is_inner || length == 3) {
            index = self.kept(index);
            self.emit(Action::CheckIndex { array: self.name_of(base).into(), index: index.clone(), length });
        }
        let (place, is_reference) = match value {
            Value::Plain(value) => (self.place_of(value), false),
            Value::Reference(place, _) => (place, true),
        };
        let pointer = offset(self.address(place), index, part_of(&whole, 0).0.size().into());
        Ok(if is_reference {
            Value::behind(pointer)
        } else {
            Value::Plain(Expression::new(ty, Node::Read(Place::Behind(pointer))))
        })
    }

    /// The expression that a chain of indices and members starts from.
    fn root_of(&self, mut handle: NagaExpression) -> NagaExpression {
        while let naga::Expression::Access { base, .. } | naga::Expression::AccessIndex { base, .. } =
            self.function.expressions[handle]
        {
            handle = base;
        }
        handle
    }

    fn name_of(&self, handle: NagaExpression) -> &str {
        let root = self.root_of(handle);
        let module = self.shared.module;
        let name = match self.function.expressions[root] {
            naga::Expression::GlobalVariable(global) => module.global_variables[global].name.as_ref(),
            naga::Expression::LocalVariable(local) => self.function.local_variables[local].name.as_ref(),
            naga::Expression::Constant(constant) => module.constants[constant].name.as_ref(),
            _ => self.function.named_expressions.get(&root),
        };
        name.map_or("a value", String::as_str)
    }

    fn array_length(&mut self, array: NagaExpression) -> Result<Expression> {
        self.value(array)?;
        let naga::Expression::GlobalVariable(global) = self.function.expressions[self.root_of(array)] else {
            return self.span().unsupported("NDRange Lab takes arrayLength only of a variable of the module.");
        };
        let whole = self.referent(self.root_of(array))?;
        let stride = part_of(&self.referent(array)?, 0).0.size();
        let before =
            if let Type::Record(record) = &whole { part_of(&whole, record.members().len() as u32 - 1).1 } else { 0 };
        let bytes = Term(Expression::new(Type::UINT, Node::BufferBytes(self.shared.globals[&global])));
        let before = Term(constant(Scalar::UInt, before.into()));
        let bytes = if before.0.constant() == Some(&[0]) {
            bytes
        } else {
            bytes.call("max", std::slice::from_ref(&before)) - before
        };
        Ok((bytes / i64::from(stride)).0)
    }

    pub fn operation(&mut self, operator: BinaryOperator, left: Term, mut right: Term) -> Term {
        let operator = match operator {
            BinaryOperator::Add => Binary::Add,
            BinaryOperator::Subtract => Binary::Subtract,
            BinaryOperator::Multiply => Binary::Multiply,
            BinaryOperator::Divide => Binary::Divide,
            BinaryOperator::Modulo if left.scalar().is_float() => {
                let [left, right] = [left, right].map(|side| self.kept_term(side));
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
        if operator.divides() && !left.scalar().is_float() && right.0.constant().is_none_or(|lanes| lanes.contains(&0))
        {
            let divisor = self.kept_term(right);
            right = divisor.unless(divisor.with(Binary::Equal, 0), 1);
        }
        left.with(operator, right)
    }
}

fn conversion(value: Term, kind: ScalarKind, to: Scalar) -> Term {
    match kind {
        ScalarKind::Bool => value.with(Binary::NotEqual, 0),
        ScalarKind::Sint if value.scalar().is_float() => value.min(LARGEST_I32).to(to),
        ScalarKind::Uint if value.scalar().is_float() => value.clamp(0, LARGEST_U32).to(to),
        _ => value.to(to),
    }
}
