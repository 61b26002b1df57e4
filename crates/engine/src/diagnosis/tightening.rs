//! Makes a kernel's tests let one item less through, to see whether a `<=` for a `<` is the cause of a fault.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Action, Expression, Function, Handle, Node, Place, Program, Statement, each_statement_mut};
use ndrange_source::Line;

use crate::guessing::{is_plain_size, names_a_size};

/// A test that may let one too many through.
#[derive(Clone, Copy, PartialEq)]
pub struct LooseTest {
    pub line: Line,
    /// Whether it compares with a size itself. `i <= n - 1` and `i <= last` are seldom slips.
    pub is_plain: bool,
}

pub fn loose_tests(program: &Program, kernel: Handle<Function>) -> Vec<LooseTest> {
    let mut tests: Vec<LooseTest> = Vec::new();
    let statements = program.statements_reached_from(kernel);
    let exits = Vec::from_iter(statements.iter().filter(|statement| leaves(statement)).map(|statement| statement.line));
    for statement in statements {
        for expression in statement.action.expressions().into_iter().flat_map(Expression::nodes) {
            let Node::Binary(operator, left, right) = &*expression.node else { continue };
            let is_about_zero = [left, right].iter().any(|side| side.constant() == Some(&[0]));
            // `k <= width / 2` is how a loop goes over a window of odd width.
            let is_to_the_middle = matches!(*right.node, Node::Binary(Binary::Divide | Binary::ShiftRight, ..));
            if tighter(*operator, exits.contains(&statement.line)).is_none() || is_about_zero || is_to_the_middle {
                continue;
            }
            let test = LooseTest {
                line: statement.line,
                is_plain: is_plain_size(right) && !names_a_last_index(program, right),
            };
            match tests.iter_mut().find(|known| known.line == test.line) {
                Some(known) => known.is_plain |= test.is_plain,
                None => tests.push(test),
            }
        }
    }
    tests
}

/// Whether it is a variable whose name, unlike `n` or `width`, does not say that it counts something.
fn names_a_last_index(program: &Program, bound: &Expression) -> bool {
    match &*bound.node {
        Node::Convert(inner, _) => names_a_last_index(program, inner),
        Node::Read(Place::Variable(variable)) => !names_a_size(&program.variables[*variable].name),
        _ => false,
    }
}

pub fn tightened(program: &Program, kernel: Handle<Function>, tests: &[LooseTest]) -> Program {
    let statements = program.statements_reached_from(kernel);
    let exits = Vec::from_iter(statements.iter().filter(|statement| leaves(statement)).map(|statement| statement.line));
    let mut changed = program.clone();
    for function in program.callees_first(kernel) {
        let Some(body) = &mut changed.functions[function].body else { continue };
        each_statement_mut(body, &mut |statement| {
            if tests.iter().any(|test| test.line == statement.line) {
                let is_exit = exits.contains(&statement.line);
                for expression in statement.action.expressions_mut() {
                    *expression = with_tighter_tests(expression, is_exit);
                }
            }
        });
    }
    changed
}

/// Whether it is an `if` that turns away the items that pass its test.
fn leaves(statement: &Statement) -> bool {
    let Action::If { then, .. } = &statement.action else { return false };
    matches!(then.last().map(|last| &last.action), Some(Action::Return | Action::Break | Action::Continue))
}

fn tighter(operator: Binary, is_exit: bool) -> Option<Binary> {
    match (operator, is_exit) {
        (Binary::LessOrEqual, false) => Some(Binary::Less),
        (Binary::GreaterOrEqual, false) => Some(Binary::Greater),
        (Binary::Greater, true) => Some(Binary::GreaterOrEqual),
        (Binary::Less, true) => Some(Binary::LessOrEqual),
        _ => None,
    }
}

fn with_tighter_tests(expression: &Expression, is_exit: bool) -> Expression {
    if let Node::Binary(operator, left, right) = &*expression.node
        && let Some(operator) = tighter(*operator, is_exit)
        && [left, right].iter().all(|side| side.constant() != Some(&[0]))
    {
        return Expression::new(expression.ty.clone(), Node::Binary(operator, left.clone(), right.clone()));
    }
    expression.with_children(&mut |child| with_tighter_tests(child, is_exit))
}
