//! Visits the functions, statements and expressions of a program.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::program::{Action, Block, Expression, Function, Place, Program, Statement, Variable};
use crate::arena::Handle;

/// Room for a typical statement's expressions, so that the list seldom grows.
const USUAL_DESCENDANTS: usize = 16;

impl Program {
    /// A function and all that it calls, each after its own callees.
    pub fn callees_first(&self, function: Handle<Function>) -> Vec<Handle<Function>> {
        let mut order = Vec::new();
        let mut seen = BTreeSet::from([function]);
        let mut path = vec![(function, 0)];
        while let Some((caller, next_call)) = path.pop() {
            let Some(&(callee, _)) = self.functions[caller].calls.get(next_call) else {
                order.push(caller);
                continue;
            };
            path.push((caller, next_call + 1));
            if seen.insert(callee) {
                path.push((callee, 0));
            }
        }
        order
    }

    /// The variables whose values a function uses, or one that it calls.
    pub fn variables_read_from(&self, function: Handle<Function>) -> FxHashSet<Handle<Variable>> {
        let statements = self.statements_reached_from(function);
        let parts = with_descendants(statements.iter().flat_map(|statement| statement.action.expressions()).collect());
        parts.iter().filter_map(|part| part.variable()).collect()
    }

    /// The statements of a function, and of all that it calls.
    pub fn statements_reached_from(&self, function: Handle<Function>) -> Vec<&Statement> {
        let reached = self.callees_first(function).into_iter();
        reached.filter_map(|function| self.functions[function].body.as_deref()).flat_map(statements_within).collect()
    }
}

/// The statements of a block, and all within them.
pub fn statements_within(block: &[Statement]) -> Vec<&Statement> {
    let mut statements = Vec::from_iter(block);
    let mut next = 0;
    while let Some(&statement) = statements.get(next) {
        match &statement.action {
            Action::If { then: first, otherwise: second, .. } | Action::Loop { body: first, continuing: second } => {
                statements.extend(first.iter().chain(second));
            }
            Action::Switch { body, .. } => statements.extend(body),
            _ => {}
        }
        next += 1;
    }
    statements
}

/// Visits the statements of a block, and all within them.
pub fn each_statement_mut(block: &mut [Statement], visit: &mut dyn FnMut(&mut Statement)) {
    let mut pending = Vec::from_iter(block);
    while let Some(statement) = pending.pop() {
        visit(statement);
        pending.extend(statement.action.blocks_mut().into_iter().flatten());
    }
}

impl Action {
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If { then: first, otherwise: second, .. } | Self::Loop { body: first, continuing: second } => {
                vec![first, second]
            }
            Self::Switch { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    /// The variable that it names outside its expressions.
    pub fn variable_mut(&mut self) -> Option<&mut Handle<Variable>> {
        match self {
            Self::Store { place: Place::Variable(variable), .. }
            | Self::Clear(variable)
            | Self::Declare(variable)
            | Self::Atomic { result: variable, .. }
            | Self::Warp { result: variable, .. } => Some(variable),
            Self::Call { result, .. } | Self::Image { result, .. } => result.as_mut(),
            _ => None,
        }
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expression> {
        match self {
            Self::Store { place: Place::Deref(pointer), value, .. } => vec![pointer, value],
            Self::Store { value, .. } | Self::Switch { value, .. } => vec![value],
            Self::CheckIndex { index: only, .. }
            | Self::If { condition: only, .. }
            | Self::Barrier { fences: only } => vec![only],
            Self::Call { arguments, .. } | Self::Print { arguments, .. } => arguments.iter_mut().collect(),
            Self::Warp { operands, .. } => operands.iter_mut().collect(),
            Self::Atomic { pointer, operands, .. } | Self::Image { image: pointer, operands, .. } => {
                [pointer].into_iter().chain(operands).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those that the statement itself evaluates.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Store { place: Place::Deref(pointer), value, .. } => vec![pointer, value],
            Self::Store { value, .. } | Self::Switch { value, .. } => vec![value],
            Self::CheckIndex { index: only, .. }
            | Self::If { condition: only, .. }
            | Self::Barrier { fences: only } => vec![only],
            Self::Call { arguments, .. } | Self::Print { arguments, .. } => arguments.iter().collect(),
            Self::Warp { operands, .. } => operands.iter().collect(),
            Self::Atomic { pointer, operands, .. } | Self::Image { image: pointer, operands, .. } => {
                [pointer].into_iter().chain(operands).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Expression {
    /// Itself, and all within it.
    pub fn nodes(&self) -> Vec<&Self> {
        with_descendants(vec![self])
    }
}

/// These expressions, followed by all within them.
pub fn with_descendants(mut expressions: Vec<&Expression>) -> Vec<&Expression> {
    if !expressions.is_empty() {
        expressions.reserve(USUAL_DESCENDANTS);
    }
    let mut next = 0;
    while let Some(&expression) = expressions.get(next) {
        expression.node.each_child(&mut |child| expressions.push(child));
        next += 1;
    }
    expressions
}
