//! One function while it is lowered.
//!
//! naga works an expression out where an `Emit` stands, and the IR where a statement uses it. So a value that is used
//! once waits, and goes into a temporary only if an effect comes before its use.

use naga::valid::FunctionInfo;
use ndrange_compiler::Span;
use ndrange_compiler::builders::{constant, node, offset};
use ndrange_compiler::ir::{Action, Block, Expression, Function, Handle, Node, Place, Statement, Variable};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Lowering;
use crate::types::{part_of, pointer_into};

pub type NagaExpression = naga::Handle<naga::Expression>;

#[derive(Clone)]
pub enum Value {
    Plain(Expression),
    /// What naga calls a pointer. Of a variable that is a vector, it may mean one lane.
    Reference(Place, Option<u8>),
}

impl Value {
    pub fn behind(pointer: Expression) -> Self {
        Self::Reference(Place::Behind(pointer), None)
    }
}

pub struct Body<'a, 'b> {
    pub shared: &'b mut Lowering<'a>,
    pub function: &'a naga::Function,
    pub info: &'a FunctionInfo,
    pub lowered: Function,
    pub block: Block,
    pub arguments: Vec<Value>,
    pub locals: Vec<Handle<Variable>>,
    /// The parameters through which a helper function gets its resources.
    pub resources: FxHashMap<naga::Handle<naga::GlobalVariable>, Handle<Variable>>,
    pub values: FxHashMap<NagaExpression, Value>,
    /// The values that no statement has worked out yet.
    pub waiting: Vec<NagaExpression>,
    /// The variables that are set only once.
    pub unchanging: FxHashSet<Handle<Variable>>,
    pub named: Vec<Handle<Variable>>,
    pub last_line: Line,
}

impl<'a, 'b> Body<'a, 'b> {
    pub fn new(shared: &'b mut Lowering<'a>, function: &'a naga::Function, info: &'a FunctionInfo) -> Self {
        let name = function.name.as_deref().unwrap_or_default();
        let span = shared.lines.of_function(name);
        shared.types.span = span;
        let (block, arguments, locals, resources, values, waiting, unchanging, named) = Default::default();
        let lowered = Function::declared(name.into(), span);
        let last_line = span.line;
        Self {
            shared,
            function,
            info,
            lowered,
            block,
            arguments,
            locals,
            resources,
            values,
            waiting,
            unchanging,
            named,
            last_line,
        }
    }

    pub fn span(&self) -> Span {
        self.shared.types.span
    }

    pub fn move_to(&mut self, span: naga::Span) {
        self.shared.types.span = self.shared.lines.start_of(span).unwrap_or(self.span());
        self.last_line = self.last_line.max(self.span().line);
    }

    pub fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span().line, action });
    }

    pub fn store(&mut self, place: Place, value: Expression) {
        self.emit(Action::Store { place, lanes: None, value });
    }

    pub fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        let temporary = self.shared.variable("", ty, Space::Private, [Line::PRELUDE; 2]);
        self.unchanging.insert(temporary);
        temporary
    }

    pub fn named_variable(&mut self, name: &str, ty: Type) -> Handle<Variable> {
        let variable = self.shared.variable(name, ty, Space::Private, [self.span().line; 2]);
        self.named.push(variable);
        variable
    }

    pub fn read(&self, variable: Handle<Variable>) -> Expression {
        let ty = &self.shared.program.variables[variable].of.ty;
        let ty = ty.target().map_or(ty.clone(), |target| pointer_into(target.space));
        Expression::new(ty, Node::Read(Place::Variable(variable)))
    }

    /// Whether it is cheap, and the same wherever it is worked out.
    pub fn is_stable(&self, value: &Expression) -> bool {
        let is_constant =
            |pointer: &Expression| pointer.ty.target().is_some_and(|target| target.space == Space::Constant);
        match &*value.node {
            Node::Constant(_) | Node::Address(_) | Node::WorkItem(..) | Node::BufferBytes(_) => true,
            Node::Read(Place::Variable(variable)) => self.unchanging.contains(variable),
            Node::Read(Place::Behind(pointer)) => {
                value.ty.is_aggregate() && is_constant(pointer) && self.is_stable(pointer)
            }
            Node::Offset(base, index, _) => self.is_stable(base) && self.is_stable(index),
            Node::Swizzle(whole, _) => whole.depth == 0 && self.is_stable(whole),
            Node::Compose(parts) => parts.iter().all(|part| matches!(*part.node, Node::WorkItem(..))),
            _ => false,
        }
    }

    /// The value as it is now, in a form that can be used again and later.
    pub fn kept(&mut self, value: Expression) -> Expression {
        if self.is_stable(&value) {
            return value;
        }
        let temporary = self.temporary(value.ty.clone());
        self.store(Place::Variable(temporary), value);
        self.read(temporary)
    }

    pub fn kept_value(&mut self, value: Value) -> Value {
        match value {
            Value::Plain(value) => Value::Plain(self.kept(value)),
            Value::Reference(Place::Behind(pointer), lane) => Value::Reference(Place::Behind(self.kept(pointer)), lane),
            variable => variable,
        }
    }

    /// To be called after a statement's operands are taken, and before it has its effect.
    pub fn settle(&mut self) {
        for handle in std::mem::take(&mut self.waiting) {
            let value = self.kept_value(self.values[&handle].clone());
            self.values.insert(handle, value);
        }
    }

    pub fn address(&mut self, place: Place) -> Expression {
        match place {
            Place::Behind(pointer) => pointer,
            Place::Variable(handle) => {
                let variable = &mut self.shared.program.variables[handle];
                variable.address_taken = true;
                Expression::new(pointer_into(variable.of.space), Node::Address(handle))
            }
        }
    }

    /// Where a value lies, or else a new temporary that holds it.
    pub fn place_of(&mut self, value: Expression) -> Place {
        if let Node::Read(place) = &*value.node {
            return place.clone();
        }
        let temporary = self.temporary(value.ty.clone());
        self.store(Place::Variable(temporary), value);
        Place::Variable(temporary)
    }

    /// A member or an element of an aggregate.
    pub fn part(&mut self, whole: Expression, index: u32) -> Expression {
        let (ty, bytes) = part_of(&whole.ty, index);
        let place = self.place_of(whole);
        Expression::new(ty, Node::Read(Place::Behind(moved(self.address(place), bytes))))
    }

    pub fn composed(&mut self, ty: Type, parts: Vec<Expression>) -> Expression {
        if !ty.is_aggregate() {
            return node(ty, Node::Compose(parts));
        }
        let whole = self.temporary(ty.clone());
        let start = self.address(Place::Variable(whole));
        // Its padding is copied with it, and may reach a buffer.
        if parts.iter().map(|part| if part.ty.lanes() == 3 { 12 } else { part.ty.size() }).sum::<u32>() != ty.size() {
            self.emit(Action::Clear(whole));
        }
        for (index, part) in (0..).zip(parts) {
            self.store(Place::Behind(moved(start.clone(), part_of(&ty, index).1)), part);
        }
        self.read(whole)
    }
}

/// Every offset in WGSL's layout is a whole number of words.
pub fn moved(pointer: Expression, bytes: u32) -> Expression {
    if bytes == 0 { pointer } else { offset(pointer, constant(Scalar::Int, (bytes / 4).into()), 4) }
}
