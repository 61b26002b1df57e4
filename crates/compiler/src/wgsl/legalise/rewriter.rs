//! What every pass needs: a copy of the program, and ways to put new statements in the place of an old one.

use ndrange_source::Line;

use super::library::Imports;
use crate::builders::{constant, converted, node, offset, swizzled};
use crate::ir::{
    Action, Block, Expression, Function, Handle, Mishap, Node, Place, Program, Statement, Variable, statements_within,
};
use crate::types::{Qualified, Scalar, Space, Type};
use crate::wgsl::setting::{Obstacle, Result};

pub const PAIR: Type = Type::Number(Scalar::UInt, 2);

pub struct Rewriter {
    pub program: Program,
    pub kernel: Handle<Function>,
    imports: Imports,
    /// The line of the statement that is being rewritten. The new ones get it.
    pub line: Line,
    /// The block that is being made.
    block: Block,
    /// The first thing met that cannot be rewritten. What is made after it is of no use.
    obstacle: Option<Obstacle>,
}

pub fn uint(value: u64) -> Expression {
    constant(Scalar::UInt, value)
}

/// The same bits as another type.
pub fn bits_as(ty: Type, value: Expression) -> Expression {
    if value.ty == ty { value } else { node(ty, Node::Reinterpret(value)) }
}

impl Rewriter {
    pub fn new(program: Program, kernel: Handle<Function>) -> Self {
        Self { program, kernel, imports: Imports::default(), line: Line::PRELUDE, block: Block::new(), obstacle: None }
    }

    pub fn finish(self) -> Result<Program> {
        match self.obstacle {
            Some(obstacle) => Err(obstacle),
            None => Ok(self.program),
        }
    }

    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.obstacle.get_or_insert(Obstacle::lacking(self.line, reason));
    }

    /// Whether the kernel, or a function that it calls, has such a statement.
    pub fn has(&self, test: fn(&Action) -> bool) -> bool {
        self.program.statements_reached_from(self.kernel).iter().any(|statement| test(&statement.action))
    }

    /// Puts what `rewrite` emits in the place of each statement that the kernel reaches. Inner ones come first.
    pub fn rewrite_statements(&mut self, rewrite: &mut dyn FnMut(&mut Self, Action)) {
        for function in self.program.callees_first(self.kernel) {
            let body = self.take_body(function);
            let body = self.rewritten(body, rewrite);
            self.set_body(function, body);
        }
    }

    pub fn rewritten(&mut self, block: Block, rewrite: &mut dyn FnMut(&mut Self, Action)) -> Block {
        let outer = self.start_block();
        for Statement { line, mut action } in block {
            for inner in action.blocks_mut() {
                *inner = self.rewritten(std::mem::take(inner), rewrite);
            }
            self.line = line;
            rewrite(self, action);
        }
        self.end_block(outer)
    }

    pub fn take_body(&mut self, function: Handle<Function>) -> Block {
        self.program.functions[function].body.take().unwrap_or_default()
    }

    pub fn set_body(&mut self, function: Handle<Function>, body: Block) {
        let function = &mut self.program.functions[function];
        function.calls.clear();
        for statement in statements_within(&body) {
            if let Action::Call { function: callee, .. } = statement.action {
                function.calls.push((callee, function.span));
            }
        }
        function.body = Some(body);
    }

    /// Gives the block that was being made, for `end_block`.
    pub fn start_block(&mut self) -> Block {
        std::mem::take(&mut self.block)
    }

    /// Gives what was emitted since `start_block`, and goes on with the outer block.
    pub fn end_block(&mut self, outer: Block) -> Block {
        std::mem::replace(&mut self.block, outer)
    }

    pub fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.line, action });
    }

    pub fn emit_all(&mut self, block: Block) {
        self.block.extend(block);
    }

    pub fn give_up_if(&mut self, condition: Expression, mishap: Mishap) {
        self.emit_if(condition, self.only(Action::GiveUp(mishap)));
    }

    pub fn emit_if(&mut self, condition: Expression, then: Block) {
        if !then.is_empty() {
            self.emit(Action::If { condition, then, otherwise: Block::new() });
        }
    }

    /// A block of one statement.
    pub fn only(&self, action: Action) -> Block {
        vec![Statement { line: self.line, action }]
    }

    pub fn variable(&mut self, name: &str, ty: Type, space: Space) -> Handle<Variable> {
        let qualified = Qualified { space, ..Qualified::private(ty) };
        self.program.variables.add(Variable {
            name: name.into(),
            qualified,
            address_taken: false,
            lines: [self.line; 2],
        })
    }

    pub fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        self.variable("", ty, Space::Private)
    }

    /// A word that all functions of a work-item share. It starts as 0.
    pub fn item_variable(&mut self, name: &str) -> Handle<Variable> {
        let variable = self.variable(name, Type::UINT, Space::Private);
        self.program.variables[variable].address_taken = true;
        variable
    }

    /// Adds an array of so many words, which start as 0.
    pub fn words(&mut self, name: &str, count: u32, space: Space) -> Handle<Variable> {
        self.variable(name, Type::Array(Type::UINT.into(), count), space)
    }

    /// A pointer to the start of a variable in memory, as one to `ty`.
    pub fn address(&self, variable: Handle<Variable>, ty: Type) -> Expression {
        node(Type::pointer(ty, self.program.variables[variable].qualified.space, false), Node::Address(variable))
    }

    pub fn read(&self, variable: Handle<Variable>) -> Expression {
        node(self.program.variables[variable].qualified.ty.clone(), Node::Read(Place::Variable(variable)))
    }

    pub fn assign(&mut self, variable: Handle<Variable>, value: Expression) {
        self.emit(Action::assign(variable, value));
    }

    /// Stores a value as the element with this index, where `pointer` points to the first.
    pub fn store_at(&mut self, pointer: Expression, index: u32, value: Expression) {
        self.emit(Action::Store { place: Place::Deref(element(pointer, &value.ty, index)), lanes: None, value });
    }

    /// Evaluates `value` now, unless that is as good as done, so that it can be used twice.
    pub fn saved(&mut self, value: Expression) -> Expression {
        let is_in_register = |variable| !self.program.variables[variable].in_memory();
        match *value.node {
            Node::Constant(_) | Node::Address(_) => return value,
            Node::Read(Place::Variable(variable)) if is_in_register(variable) => return value,
            _ => {}
        }
        let temporary = self.temporary(value.ty.clone());
        self.assign(temporary, value);
        self.read(temporary)
    }

    /// `None` if the library has no such function.
    pub fn library_function(&mut self, name: &str) -> Option<Handle<Function>> {
        self.imports.function(&mut self.program, name)
    }

    /// Calls a function that the library has, and gives its result.
    pub fn call_library(&mut self, name: &str, arguments: Vec<Expression>, returns: Type) -> Expression {
        let function = self.library_function(name).expect("a pass names only functions of the library");
        self.call(function, arguments, returns)
    }

    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Expression>, returns: Type) -> Expression {
        let result = self.temporary(returns);
        self.emit(Action::Call { function, arguments, result: Some(result) });
        self.read(result)
    }

    /// The words of a scalar of 32 or 64 bits, from the lowest up. A narrower one must be an integer.
    pub fn words_of(&mut self, value: Expression) -> Vec<Expression> {
        match value.ty.size() {
            8 => {
                let pair = self.saved(bits_as(PAIR, value));
                vec![swizzled(pair.clone(), vec![0]), swizzled(pair, vec![1])]
            }
            4 => vec![bits_as(Type::UINT, value)],
            _ => vec![converted(value, Scalar::UInt, 1)],
        }
    }
}

/// A pointer to the element of type `ty` with this index, where `pointer` points to the first.
pub fn element(pointer: Expression, ty: &Type, index: u32) -> Expression {
    let space = pointer.ty.target().map_or(Space::Private, |target| target.space);
    let first = Expression { ty: Type::pointer(ty.clone(), space, false), ..pointer };
    if index == 0 { first } else { offset(first, constant(Scalar::Int, index.into()), ty.size().into()) }
}
