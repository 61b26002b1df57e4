//! Reads and writes variables, and what pointers point to.

use super::state::Lowering;
use crate::builders::{node, nothing, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Expression, Handle, Node, Place, Statement, Variable, statements_within};
use crate::types::{Identity, Qualified, Space, Type};

/// A deeper expression goes into a temporary, so that no walk over one can overflow the stack.
const MAX_EXPRESSION_DEPTH: u32 = 48;

/// What an expression stands for before it is known whether it is read or written.
#[derive(Clone)]
pub(super) enum Operand {
    Value(Expression),
    Object(Object),
}

/// Something that holds a value, which C calls an lvalue.
#[derive(Clone)]
pub(super) struct Object {
    pub place: Place,
    pub qualified: Qualified,
    /// The lanes that are meant, if it is a part of a vector.
    pub lanes: Option<Vec<u8>>,
    /// The value of a constant that is known already.
    pub constant: Option<Expression>,
}

impl Object {
    /// C++ lets a source define operators for its structs and enums.
    pub fn may_have_operators(&self) -> bool {
        self.qualified.ty.is_aggregate() || matches!(self.qualified.identity, Identity::Enum { .. })
    }

    pub fn ty(&self) -> Type {
        match (&self.lanes, self.qualified.ty.number()) {
            (Some(lanes), Some((scalar, _))) => Type::Number(scalar, lanes.len() as u8),
            _ => self.qualified.ty.clone(),
        }
    }
}

/// The pointer that this one was moved from.
pub(super) fn without_offsets(mut pointer: &Expression) -> &Expression {
    while let Node::Offset(base, ..) = &*pointer.node {
        pointer = base;
    }
    pointer
}

impl Lowering {
    pub(super) fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        self.variable("", Qualified::private(ty))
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
        self.program.variables[variable].qualified.ty.clone()
    }

    pub(super) fn read_variable(&self, variable: Handle<Variable>) -> Expression {
        let Qualified { ty, identity, .. } = &self.program.variables[variable].qualified;
        node(ty.clone(), Node::Read(Place::Variable(variable))).known_as(*identity)
    }

    pub(super) fn object_of(&self, variable: Handle<Variable>) -> Object {
        Object {
            place: Place::Variable(variable),
            qualified: self.program.variables[variable].qualified.clone(),
            lanes: None,
            constant: None,
        }
    }

    /// Evaluates `value` now, so that it can be used later or twice.
    pub(super) fn evaluate_now(&mut self, value: Expression) -> Expression {
        if matches!(*value.node, Node::Constant(_) | Node::Address(_)) {
            return value;
        }
        let temporary = self.temporary_holding(value);
        self.read_variable(temporary)
    }

    /// Evaluates `value` now if these statements could change it, and then adds them. C++ has some operands in order.
    pub(super) fn before(&mut self, value: Expression, effects: Block) -> Expression {
        let is_changed = |part: &&Expression| match *part.node {
            Node::Read(Place::Variable(variable)) => {
                let stores = |statement: &&Statement| matches!(statement.action, Action::Store { place: Place::Variable(stored), .. } if stored == variable);
                self.program.variables[variable].address_taken || statements_within(&effects).iter().any(stores)
            }
            Node::Read(Place::Deref(_)) => true,
            _ => false,
        };
        let may_change =
            self.is_cpp() && !effects.is_empty() && !value.ty.is_aggregate() && value.nodes().iter().any(is_changed);
        let value = if may_change { self.evaluate_now(value) } else { value };
        self.block.extend(effects);
        value
    }

    pub(super) fn temporary_holding(&mut self, value: Expression) -> Handle<Variable> {
        let temporary =
            self.variable("", Qualified { identity: value.identity, ..Qualified::private(value.ty.clone()) });
        self.emit(Action::assign(temporary, value));
        temporary
    }

    /// The value of an operand. An array becomes a pointer to its first element.
    pub(super) fn read(&mut self, operand: Operand) -> Expression {
        let value = match operand {
            Operand::Value(value) => value,
            Operand::Object(object) => match (&object.qualified.ty, &object.constant) {
                (Type::Array(element, _), _) => self.address(&object, (**element).clone()),
                (ty, constant) => {
                    let whole = constant.clone().unwrap_or_else(|| node(ty.clone(), Node::Read(object.place)));
                    match object.lanes {
                        Some(lanes) => swizzled(whole, lanes),
                        None => whole.known_as(object.qualified.identity),
                    }
                }
            },
        };
        self.within_depth_limit(value)
    }

    pub(super) fn within_depth_limit(&mut self, value: Expression) -> Expression {
        if value.depth > MAX_EXPRESSION_DEPTH { self.evaluate_now(value) } else { value }
    }

    /// A pointer to where `object` starts, as a pointer to `ty`.
    pub(super) fn address(&mut self, object: &Object, ty: Type) -> Expression {
        self.address_as(object, ty, object.qualified.identity)
    }

    pub(super) fn address_as(&mut self, object: &Object, ty: Type, identity: Identity) -> Expression {
        let ty = Qualified { ty, identity, ..object.qualified }.pointer_in(self.pointer_space(object.qualified.space));
        match &object.place {
            Place::Deref(pointer) => self.within_depth_limit(Expression { ty, ..pointer.clone() }),
            &Place::Variable(variable) => {
                self.program.variables[variable].address_taken = true;
                node(ty, Node::Address(variable))
            }
        }
    }

    /// The object that a pointer points to.
    pub(super) fn dereference(&self, pointer: Expression) -> Result<Object> {
        let Some(qualified) = pointer.ty.target().cloned() else {
            return self.span.invalid(format!(
                "This is {}, not a pointer or an array, so it has no elements.",
                pointer.ty.with_article()
            ));
        };
        if !matches!(qualified.ty, Type::Array(..)) {
            self.require_size(&qualified.ty)?;
        }
        Ok(Object { place: Place::Deref(pointer), qualified, lanes: None, constant: None })
    }

    pub(super) fn writable(&self, operand: Operand) -> Result<Object> {
        let Operand::Object(object) = operand else {
            return self.span.invalid("Only a variable or an element can be changed. To compare, use ==.");
        };
        if object.qualified.is_const || object.qualified.space == Space::Constant || self.is_in_constant(&object.place)
        {
            let constant = self.semantics().words.constant;
            return self.span.invalid(format!("This is const or {constant}, so it cannot be changed."));
        }
        if matches!(object.qualified.ty, Type::Array(..)) {
            return self.span.invalid("An array cannot be assigned as a whole. Copy its elements in a loop.");
        }
        if let Some(lanes) = &object.lanes
            && (1..lanes.len()).any(|index| lanes[..index].contains(&lanes[index]))
        {
            return self.span.invalid("A lane can be written only once in a swizzle.");
        }
        Ok(object)
    }

    /// Whether it is a part of one of CUDA's `__constant__` variables, which need not be `const`.
    fn is_in_constant(&self, place: &Place) -> bool {
        let Place::Deref(pointer) = place else { return false };
        let Node::Read(Place::Variable(parameter)) = *without_offsets(pointer).node else { return false };
        self.program.variables[parameter].qualified.ty.target().is_some_and(|target| target.space == Space::Constant)
    }

    /// Gives the value that was stored.
    pub(super) fn store(&mut self, object: Object, value: Expression) -> Result<Expression> {
        let value = self.convert_with_warnings(value, &object.ty())?;
        if let (&Place::Variable(variable), None) = (&object.place, &object.lanes) {
            self.emit(Action::assign(variable, value));
            return Ok(self.read_variable(variable));
        }
        // To read it back would be another access to memory.
        let value = self.evaluate_now(value);
        self.emit(Action::Store { place: object.place, lanes: object.lanes, value: value.clone() });
        Ok(value)
    }

    pub(super) fn store_through(&mut self, pointer: Expression, value: Expression) -> Result<()> {
        let object = self.writable(Operand::Object(self.dereference(pointer)?))?;
        self.store(object, value)?;
        Ok(())
    }
}
