//! One function while it is lowered.
//!
//! naga works an expression out where an `Emit` stands, and the IR where a statement uses it. So a value that is used
//! once stays pending, and goes into a temporary only if an effect comes before its use.

use naga::valid::FunctionInfo;
use ndrange_compiler::Span;
use ndrange_compiler::builders::{constant, node, offset};
use ndrange_compiler::ir::{Action, Block, Expression, Function, Handle, Node, Place, Statement, Variable};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::{HIDDEN, Lowering};
use crate::types::{WORD_BYTES, as_untyped_pointer, offset_of_part, pointer_into, type_of_part, unpadded_size};

pub type NagaExpression = naga::Handle<naga::Expression>;

#[derive(Clone)]
pub enum Value {
    Plain(Expression),
    /// What naga calls a pointer. Of a variable that is a vector, it may mean one lane.
    Reference(Place, Option<u8>),
}

impl Value {
    pub fn behind(pointer: Expression) -> Self {
        Self::Reference(Place::Deref(pointer), None)
    }
}

pub struct Body<'a, 'b> {
    pub lowering: &'b mut Lowering<'a>,
    pub function: &'a naga::Function,
    pub info: &'a FunctionInfo,
    pub lowered: Function,
    /// The block to which statements are added.
    pub block: Block,
    pub arguments: Vec<Value>,
    pub locals: Vec<Handle<Variable>>,
    /// The parameters through which a helper function gets its resources.
    pub resources: FxHashMap<naga::Handle<naga::GlobalVariable>, Handle<Variable>>,
    pub values: FxHashMap<NagaExpression, Value>,
    /// The values that no statement has worked out yet.
    pub pending: Vec<NagaExpression>,
    /// The variables that are set only once.
    pub set_once: FxHashSet<Handle<Variable>>,
    /// The variables that the source names. Each stays visible until the function's last line.
    pub named: Vec<Handle<Variable>>,
    pub last_line: Line,
}

impl<'a, 'b> Body<'a, 'b> {
    pub fn new(lowering: &'b mut Lowering<'a>, function: &'a naga::Function, info: &'a FunctionInfo) -> Self {
        let name = function.name.as_deref().unwrap_or_default();
        let span = lowering.lines.of_function(name);
        lowering.types.span = span;
        Self {
            lowering,
            function,
            info,
            lowered: Function::declared(name.into(), span),
            block: Block::new(),
            arguments: Vec::new(),
            locals: Vec::new(),
            resources: FxHashMap::default(),
            values: FxHashMap::default(),
            pending: Vec::new(),
            set_once: FxHashSet::default(),
            named: Vec::new(),
            last_line: span.line,
        }
    }

    pub fn span(&self) -> Span {
        self.lowering.types.span
    }

    /// From now on, statements and errors belong to this part of the source.
    pub fn move_to(&mut self, span: naga::Span) {
        self.lowering.types.span = self.lowering.lines.start_of(span).unwrap_or(self.span());
        self.last_line = self.last_line.max(self.span().line);
    }

    pub fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span().line, action });
    }

    pub fn store(&mut self, place: Place, value: Expression) {
        self.emit(Action::Store { place, lanes: None, value });
    }

    pub fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        let temporary = self.lowering.variable("", ty, Space::Private, HIDDEN);
        self.set_once.insert(temporary);
        temporary
    }

    pub fn named_variable(&mut self, name: &str, ty: Type) -> Handle<Variable> {
        let variable = self.lowering.variable(name, ty, Space::Private, [self.span().line; 2]);
        self.named.push(variable);
        variable
    }

    /// The variable through which this function reaches one of the module's.
    pub fn variable_for(&self, global: naga::Handle<naga::GlobalVariable>) -> Handle<Variable> {
        *self.resources.get(&global).unwrap_or(&self.lowering.globals[&global])
    }

    pub fn read(&self, variable: Handle<Variable>) -> Expression {
        let ty = as_untyped_pointer(&self.lowering.program.variables[variable].qualified.ty);
        Expression::new(ty, Node::Read(Place::Variable(variable)))
    }

    /// Whether it is cheap, and the same wherever it is worked out.
    pub fn is_stable(&self, value: &Expression) -> bool {
        let is_constant =
            |pointer: &Expression| pointer.ty.target().is_some_and(|target| target.space == Space::Constant);
        match &*value.node {
            Node::Constant(_) | Node::Address(_) | Node::WorkItem(..) | Node::BufferBytes(_) => true,
            Node::Read(Place::Variable(variable)) => self.set_once.contains(variable),
            Node::Read(Place::Deref(pointer)) => {
                value.ty.is_aggregate() && is_constant(pointer) && self.is_stable(pointer)
            }
            Node::Offset(base, index, _) => self.is_stable(base) && self.is_stable(index),
            Node::Swizzle(whole, _) => whole.depth == 0 && self.is_stable(whole),
            Node::Compose(parts) => parts.iter().all(|part| matches!(*part.node, Node::WorkItem(..))),
            _ => false,
        }
    }

    /// The value as it is now, in a form that can be used again and later.
    pub fn saved(&mut self, value: Expression) -> Expression {
        if self.is_stable(&value) {
            return value;
        }
        let temporary = self.temporary(value.ty.clone());
        self.store(Place::Variable(temporary), value);
        self.read(temporary)
    }

    pub fn saved_value(&mut self, value: Value) -> Value {
        match value {
            Value::Plain(value) => Value::Plain(self.saved(value)),
            Value::Reference(Place::Deref(pointer), lane) => Value::Reference(Place::Deref(self.saved(pointer)), lane),
            variable => variable,
        }
    }

    /// To be called after a statement's operands are taken, and before it has its effect.
    pub fn save_pending(&mut self) {
        for handle in std::mem::take(&mut self.pending) {
            let value = self.saved_value(self.values[&handle].clone());
            self.values.insert(handle, value);
        }
    }

    pub fn address(&mut self, place: Place) -> Expression {
        match place {
            Place::Deref(pointer) => pointer,
            Place::Variable(handle) => {
                let variable = &mut self.lowering.program.variables[handle];
                variable.address_taken = true;
                Expression::new(pointer_into(variable.qualified.space), Node::Address(handle))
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
        let ty = type_of_part(&whole.ty, index);
        let bytes = offset_of_part(&whole.ty, index);
        let place = self.place_of(whole);
        Expression::new(ty, Node::Read(Place::Deref(moved(self.address(place), bytes))))
    }

    pub fn composed(&mut self, ty: Type, parts: Vec<Expression>) -> Expression {
        if !ty.is_aggregate() {
            return node(ty, Node::Compose(parts));
        }
        let whole = self.temporary(ty.clone());
        let start = self.address(Place::Variable(whole));
        // Its padding is copied with it, and may reach a buffer.
        let filled_bytes: u32 = parts.iter().map(|part| unpadded_size(&part.ty)).sum();
        if filled_bytes != ty.size() {
            self.emit(Action::Clear(whole));
        }
        for (index, part) in (0..).zip(parts) {
            self.store(Place::Deref(moved(start.clone(), offset_of_part(&ty, index))), part);
        }
        self.read(whole)
    }
}

/// Every offset in WGSL's layout is a whole number of words.
pub fn moved(pointer: Expression, bytes: u32) -> Expression {
    if bytes == 0 {
        return pointer;
    }
    offset(pointer, constant(Scalar::Int, (bytes / WORD_BYTES).into()), WORD_BYTES.into())
}
