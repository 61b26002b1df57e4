//! Reads, writes and converts values.

use super::state::Lowering;
use crate::arithmetic::Conversion;
use crate::builders::{converted, negated, node, nothing, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Handle, Node, Place, Variable};
use crate::types::{Qualified, Scalar, Space, Type};

/// A deeper expression goes into a temporary, so that no walk over one can overflow the stack.
const DEEPEST_EXPRESSION: u32 = 48;

/// What an expression stands for before it is known whether it is read or written.
#[derive(Clone)]
pub(super) enum Operand {
    Value(Expression),
    Object(Object),
}

#[derive(Clone)]
pub(super) struct Object {
    pub place: Place,
    pub of: Qualified,
    /// Some lanes of a vector.
    pub lanes: Option<Vec<u8>>,
    /// The value of a constant that is known already.
    pub known: Option<Expression>,
}

impl Object {
    pub fn ty(&self) -> Type {
        match (&self.lanes, self.of.ty.number()) {
            (Some(lanes), Some((scalar, _))) => Type::Number(scalar, lanes.len() as u8),
            _ => self.of.ty.clone(),
        }
    }
}

impl Lowering {
    pub(super) fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        self.variable("", Qualified { ty, space: Space::Private, is_const: false })
    }

    /// A temporary for the result of a call, unless that is void.
    pub(super) fn result_variable(&mut self, ty: Type) -> Option<Handle<Variable>> {
        if ty == Type::Void { None } else { Some(self.temporary(ty)) }
    }

    pub(super) fn read_result(&self, result: Option<Handle<Variable>>) -> Expression {
        match result {
            Some(result) => self.read_variable(result),
            None => nothing(),
        }
    }

    pub(super) fn type_of_variable(&self, variable: Handle<Variable>) -> Type {
        self.program.variables[variable].of.ty.clone()
    }

    pub(super) fn read_variable(&self, variable: Handle<Variable>) -> Expression {
        node(self.program.variables[variable].of.ty.clone(), Node::Read(Place::Variable(variable)))
    }

    pub(super) fn object_of(&self, variable: Handle<Variable>) -> Object {
        Object {
            place: Place::Variable(variable),
            of: self.program.variables[variable].of.clone(),
            lanes: None,
            known: None,
        }
    }

    /// Evaluates `value` now, so that it can be used later or twice.
    pub(super) fn kept(&mut self, value: Expression) -> Expression {
        if matches!(*value.node, Node::Constant(_) | Node::Address(_)) {
            return value;
        }
        let temporary = self.temporary(value.ty.clone());
        self.emit(Action::Store { place: Place::Variable(temporary), lanes: None, value });
        self.read_variable(temporary)
    }

    /// An array becomes a pointer to its first element.
    pub(super) fn read(&mut self, operand: Operand) -> Expression {
        let value = match operand {
            Operand::Value(value) => value,
            Operand::Object(object) => match (&object.of.ty, &object.known) {
                (Type::Array(element, _), _) => self.address(&object, (**element).clone()),
                (ty, known) => {
                    let whole = known.clone().unwrap_or_else(|| node(ty.clone(), Node::Read(object.place)));
                    object.lanes.into_iter().fold(whole, swizzled)
                }
            },
        };
        self.shallow(value)
    }

    fn shallow(&mut self, value: Expression) -> Expression {
        if value.depth > DEEPEST_EXPRESSION { self.kept(value) } else { value }
    }

    /// A pointer to where `object` starts, as a pointer to `ty`.
    pub(super) fn address(&mut self, object: &Object, ty: Type) -> Expression {
        let ty = Type::pointer(ty, self.pointer_space(object.of.space), object.of.is_const);
        match &object.place {
            Place::Behind(pointer) => self.shallow(Expression { ty, ..pointer.clone() }),
            &Place::Variable(variable) => {
                self.program.variables[variable].address_taken = true;
                node(ty, Node::Address(variable))
            }
        }
    }

    pub(super) fn behind(&self, pointer: Expression) -> Result<Object> {
        let Some(of) = pointer.ty.target().cloned() else {
            return self.span.invalid(format!(
                "This is {}, not a pointer or an array, so it has no elements.",
                pointer.ty.with_article()
            ));
        };
        if !matches!(of.ty, Type::Array(..)) {
            self.require_size(&of.ty)?;
        }
        Ok(Object { place: Place::Behind(pointer), of, lanes: None, known: None })
    }

    pub(super) fn writable(&self, operand: Operand) -> Result<Object> {
        let Operand::Object(object) = operand else {
            return self.span.invalid("Only a variable or an element can be changed. To compare, use ==.");
        };
        let repeats =
            object.lanes.as_ref().is_some_and(|lanes| (1..lanes.len()).any(|end| lanes[..end].contains(&lanes[end])));
        match object.of.ty {
            _ if object.of.is_const || object.of.space == Space::Constant => {
                let constant = self.semantics().words.constant;
                self.span.invalid(format!("This is const or {constant}, so it cannot be changed."))
            }
            Type::Array(..) => {
                self.span.invalid("An array cannot be assigned as a whole. Copy its elements in a loop.")
            }
            _ if repeats => self.span.invalid("A lane can be written only once in a swizzle."),
            _ => Ok(object),
        }
    }

    /// Gives the value that was stored.
    pub(super) fn store(&mut self, object: Object, value: Expression) -> Result<Expression> {
        let value = self.assigned(value, &object.ty())?;
        let (stored, result) = match (&object.place, &object.lanes) {
            (&Place::Variable(variable), None) => (value, self.read_variable(variable)),
            _ => {
                let value = self.kept(value);
                (value.clone(), value)
            }
        };
        self.emit(Action::Store { place: object.place, lanes: object.lanes, value: stored });
        Ok(result)
    }

    /// The conversion of an assignment, an argument or a `return`, with a warning if it is a doubtful one.
    pub(super) fn assigned(&mut self, value: Expression, to: &Type) -> Result<Expression> {
        let value = self.user_converted(value, to)?;
        if let Some((from, target)) =
            value.ty.target().zip(to.target()).filter(|(from, target)| from.space == target.space)
        {
            if from.ty != target.ty && ![&from.ty, &target.ty].contains(&&Type::Void) {
                let advice = "The bytes are read as the other type, and not converted. Add a cast if you mean that.";
                self.warn(
                    self.span,
                    format!("This is {}, but it is used as {}. {advice}", value.ty.with_article(), to.with_article()),
                );
            } else if from.is_const && !target.is_const && from.space != Space::Constant {
                self.warn(
                    self.span,
                    "This points to const data, but the pointer that takes it does not. Add const there.",
                );
            }
        }
        self.assignable(value, to)
    }

    /// The same, without a word.
    pub(super) fn assignable(&self, value: Expression, to: &Type) -> Result<Expression> {
        let is_null = value.constant() == Some(&[0]) && (value.ty.is_integer() || value.ty.target().is_some());
        let remedy = match (&value.ty, to) {
            (from, _) if from == to && *to != Type::Void => return Ok(value),
            (Type::Number(Scalar::Half, _), _) | (_, Type::Number(Scalar::Half, _)) => {
                " Use vload_half and vstore_half.".into()
            }
            (from, _) if from.image().or(to.image()).is_some() => String::new(),
            (Type::Number(_, 1), &Type::Number(scalar, lanes)) => return Ok(converted(value, scalar, lanes)),
            (Type::Pointer(_), Type::Number(Scalar::Bool, 1)) => {
                return Ok(converted(converted(value, Scalar::UInt, 1), Scalar::Bool, 1));
            }
            (_, Type::Pointer(_)) if is_null => return Ok(Expression { ty: to.clone(), ..value }),
            (Type::Pointer(from), Type::Pointer(target)) if from.space == target.space => {
                return Ok(Expression { ty: to.clone(), ..value });
            }
            (Type::Pointer(_), Type::Pointer(_)) => {
                " A pointer keeps its address space, and one with none is __private.".into()
            }
            (Type::Number(_, from), Type::Number(_, lanes)) if from == lanes => format!(" Use convert_{to}."),
            (Type::Pointer(_), Type::Number(..)) => " Is an index such as [i] missing?".into(),
            _ => String::new(),
        };
        self.span.invalid(format!("This is {}, but {} is needed.{remedy}", value.ty.with_article(), to.with_article()))
    }

    pub(super) fn cast(&self, value: Expression, to: &Type) -> Result<Expression> {
        match (&value.ty, to) {
            (_, Type::Void) => Ok(nothing()),
            (from, _) if from.image().or(to.image()).is_some() => self.assignable(value, to),
            (Type::Pointer(_), Type::Number(scalar, 1)) if to.is_integer() => {
                Ok(converted(converted(value, Scalar::UInt, 1), *scalar, 1))
            }
            (from, Type::Pointer(_)) if from.is_integer() => {
                Ok(node(to.clone(), Node::Convert(converted(value, Scalar::UInt, 1), Conversion::default())))
            }
            // As a vector, true has every bit set.
            (Type::Number(Scalar::Bool, 1), &Type::Number(scalar, lanes @ 2..)) => {
                Ok(converted(negated(converted(value, Scalar::Int, 1)), scalar, lanes))
            }
            _ => self.assignable(value, to),
        }
    }
}
