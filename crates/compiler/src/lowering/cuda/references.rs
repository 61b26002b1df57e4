//! References, and the expressions that stand for an object in C++ but only for a value in C.

use super::ranking::Parameter;
use crate::arithmetic::Conversion;
use crate::builders::node;
use crate::diagnostic::Result;
use crate::ir::{Expression, Node, Place};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::CudaSymbol;
use crate::lowering::values::{Object, Operand};
use crate::syntax::tree::{self, Declarator, Form, Suffix};
use crate::types::{Qualified, Space, Type};

impl Lowering {
    /// As `expression`, where an object is wanted. It may then be the result of `?:`, a comma or an assignment.
    pub(in crate::lowering) fn lvalue(&mut self, expression: &tree::Expression) -> Result<Operand> {
        if !self.is_cpp() {
            return self.expression(expression);
        }
        match &*expression.form {
            Form::Bracketed(inner) => self.counted(|this| this.lvalue(inner)),
            Form::Conditional { condition, then, otherwise } => {
                self.counted(|this| this.conditional(condition, [then, otherwise], true))
            }
            Form::Sequence(parts) => {
                self.values(&parts[..parts.len() - 1])?;
                self.counted(|this| this.lvalue(&parts[parts.len() - 1]))
            }
            _ => Ok(match self.expression(expression)? {
                Operand::Object(object) if !object.qualified.is_const => {
                    Operand::Object(Object { constant: None, ..object })
                }
                other => other,
            }),
        }
    }

    /// As `value`. With `wants_lvalue`, a reference can be bound to the result.
    pub(in crate::lowering) fn value_or_lvalue(
        &mut self,
        expression: &tree::Expression,
        wants_lvalue: bool,
    ) -> Result<Expression> {
        if !wants_lvalue {
            return self.value(expression);
        }
        let operand = self.lvalue(expression)?;
        self.span = expression.span;
        Ok(self.read(operand))
    }

    /// Whether it is the value of an object of the source's, and not of a temporary.
    pub(in crate::lowering) fn is_lvalue(&self, value: &Expression) -> bool {
        match *value.node {
            Node::Read(Place::Variable(variable)) => !self.program.variables[variable].name.is_empty(),
            Node::Read(Place::Deref(_)) => true,
            _ => false,
        }
    }

    pub(super) fn is_const_lvalue(&self, value: &Expression) -> bool {
        match &*value.node {
            Node::Read(Place::Variable(variable)) => self.program.variables[*variable].qualified.is_const,
            Node::Read(Place::Deref(pointer)) => pointer.ty.target().is_some_and(|target| target.is_const),
            _ => false,
        }
    }

    /// The same number, to which no reference can be bound, as after a cast.
    pub(in crate::lowering) fn rvalue(&self, value: Expression) -> Expression {
        if self.is_cpp() && value.ty.number().is_some() && self.is_lvalue(&value) {
            return node(value.ty.clone(), Node::Convert(value, Conversion::default()));
        }
        value
    }

    /// Where a value lies, or else a new temporary that holds it.
    pub(super) fn as_object(&mut self, value: Expression) -> Object {
        let source = match &*value.node {
            Node::Read(Place::Variable(variable)) => Some(self.object_of(*variable)),
            Node::Read(Place::Deref(pointer)) => self.dereference(pointer.clone()).ok(),
            _ => None,
        };
        if let Some(object) = source
            && object.qualified.is_same_type(&value.source_type())
        {
            return object;
        }
        let temporary = self.temporary_holding(value.as_stored());
        self.object_of(temporary)
    }

    /// A pointer to where a value lies, as a method takes it for `this`.
    pub(in crate::lowering) fn pointer_to(&mut self, value: Expression) -> Expression {
        let object = self.as_object(value);
        self.address(&object, object.ty())
    }

    /// The pointer that a reference to `value` holds.
    pub(super) fn referring_to(&mut self, value: Expression, reference: &Parameter) -> Result<Expression> {
        let qualified = &reference.qualified;
        // An array has become a pointer to its first element.
        if matches!(qualified.ty, Type::Array(..)) && value.ty.target().is_some() {
            return Ok(Expression { ty: qualified.clone().pointer_in(Space::Generic), ..value });
        }
        if self.binding(&value, reference).is_none() {
            let needed = if reference.is_to_rvalue {
                "a value that has no name. Else write a single &"
            } else {
                "a variable or an element that can be changed. Else make it const"
            };
            return self.span.invalid(format!("A reference to {} needs {needed}.", qualified.ty.with_article()));
        }
        let value = self.convert_with_warnings(value, &qualified.ty)?.known_as(qualified.identity);
        let mut object = self.as_object(value);
        object.qualified.is_const |= qualified.is_const;
        Ok(self.address(&object, qualified.ty.clone()))
    }

    /// The pointer that `auto &` holds.
    pub(super) fn referring_as_it_is(&mut self, value: &tree::Expression) -> Result<Expression> {
        Ok(match self.lvalue(value)? {
            Operand::Object(object) => self.address(&object, object.ty()),
            Operand::Value(value) => self.pointer_to(value),
        })
    }

    /// `reinterpret_cast<float4 &>(values[i])`
    pub(in crate::lowering) fn cast_to_reference(
        &mut self,
        value: &tree::Expression,
        written: &Declarator,
        to: Qualified,
    ) -> Result<Operand> {
        if written.is_to_rvalue {
            return self.span.unsupported("NDRange Lab does not take a cast to &&.");
        }
        let pointer = self.referring_as_it_is(value)?;
        self.dereference(Expression { ty: to.pointer_in(Space::Generic), ..pointer }).map(Operand::Object)
    }

    /// The type in `decltype(value)`.
    pub(super) fn declared_type_of(&mut self, value: &tree::Expression) -> Result<Qualified> {
        let object = match self.without_effects(|this| this.expression(value))? {
            Operand::Value(value) => return Ok(value.source_type()),
            Operand::Object(object) => object,
        };
        let is_reference = match &*value.form {
            Form::Name(name) => matches!(self.cuda_symbol(name), Some(CudaSymbol::Reference(_))),
            Form::Suffixed(_, suffixes) => !matches!(suffixes.last(), Some((_, Suffix::Member(_) | Suffix::Arrow(_)))),
            _ => true,
        };
        if is_reference {
            return self.refuse_reference_type();
        }
        Ok(Qualified { space: Space::Private, ..object.qualified })
    }

    pub(super) fn refuse_reference_type<T>(&self) -> Result<T> {
        self.span.unsupported(
            "NDRange Lab does not take a reference from a typedef, a template's argument or decltype. Write the & out.",
        )
    }
}
