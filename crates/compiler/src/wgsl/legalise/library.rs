//! The functions that the passes call, written in OpenCL C. A program gets a copy of those that it needs.

use ndrange_source::Line;
use rustc_hash::FxHashMap;

use crate::compile::compile;
use crate::ir::{Action, Expression, Function, Handle, Node, Place, Program, Statement, Variable, each_statement_mut};

/// The flag of a barrier that only helps to do something else. Every work-item must pass it, even one that sleeps.
pub const HELPING: u64 = 1 << 27;
/// An index that is outside every buffer, and far from wrapping back into one.
pub const FAR_INDEX: u64 = 0x3000_0000;

const SOURCE: &str = concat!(
    include_str!("integers.cl"),
    include_str!("doubles.cl"),
    include_str!("maths.cl"),
    include_str!("groups.cl")
);

thread_local! {
    static LIBRARY: Program = match compile(SOURCE, &format!("-DHELPING={HELPING} -DFAR_INDEX={FAR_INDEX}")) {
        Ok(program) => program,
        Err(errors) => unreachable!("the library compiles: {errors:?}"),
    };
}

/// What one program has copied from the library, by the library's handles.
#[derive(Default)]
pub struct Imports {
    functions: FxHashMap<Handle<Function>, Handle<Function>>,
    variables: FxHashMap<Handle<Variable>, Handle<Variable>>,
}

impl Imports {
    /// `None` if the library has no such function.
    pub fn function(&mut self, program: &mut Program, name: &str) -> Option<Handle<Function>> {
        LIBRARY.with(|library| {
            let (wanted, _) = library.functions.iter().find(|(_, function)| *function.name == *name)?;
            for original in library.callees_first(wanted) {
                if !self.functions.contains_key(&original) {
                    let copy = Copier { imports: self, library, program }.function(&library.functions[original]);
                    self.functions.insert(original, program.functions.add(copy));
                }
            }
            Some(self.functions[&wanted])
        })
    }
}

struct Copier<'a> {
    imports: &'a mut Imports,
    library: &'a Program,
    program: &'a mut Program,
}

impl Copier<'_> {
    /// Its callees have been copied already.
    fn function(&mut self, original: &Function) -> Function {
        let mut copy = original.clone();
        copy.span.line = Line::PRELUDE;
        for variable in copy.parameters.iter_mut().chain(&mut copy.result) {
            *variable = self.variable(*variable);
        }
        for (callee, _) in &mut copy.calls {
            *callee = self.imports.functions[callee];
        }
        each_statement_mut(copy.body.as_deref_mut().unwrap_or_default(), &mut |statement| self.statement(statement));
        copy
    }

    fn statement(&mut self, statement: &mut Statement) {
        statement.line = Line::PRELUDE;
        for expression in statement.action.expressions_mut() {
            *expression = self.expression(expression);
        }
        if let Action::Call { function, .. } = &mut statement.action {
            *function = self.imports.functions[function];
        }
        if let Some(variable) = statement.action.variable_mut() {
            *variable = self.variable(*variable);
        }
    }

    fn expression(&mut self, expression: &Expression) -> Expression {
        let node = match *expression.node {
            Node::Read(Place::Variable(variable)) => Node::Read(Place::Variable(self.variable(variable))),
            Node::Address(variable) => Node::Address(self.variable(variable)),
            _ => return expression.with_children(&mut |child| self.expression(child)),
        };
        Expression::new(expression.ty.clone(), node)
    }

    /// A table brings its contents along.
    fn variable(&mut self, original: Handle<Variable>) -> Handle<Variable> {
        if let Some(&copy) = self.imports.variables.get(&original) {
            return copy;
        }
        let copy = self.program.variables.add(self.library.variables[original].clone());
        self.imports.variables.insert(original, copy);
        if self.library.variables[original].in_memory() {
            let is_in_table = |part: &&Expression| matches!(*part.node, Node::Address(table) if table == original);
            for store in &self.library.constants {
                if store.action.expressions().iter().any(|expression| expression.nodes().iter().any(is_in_table)) {
                    let mut store = store.clone();
                    self.statement(&mut store);
                    self.program.constants.push(store);
                }
            }
        }
        copy
    }
}
