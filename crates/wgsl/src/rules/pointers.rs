//! What the rules on pointers share: where one points, and a walk over the statements that use them.

use naga::{Block, Expression, Function, GlobalVariable, Handle, Span, Statement};

/// The variable that a pointer leads into, or the parameter that stands for one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Global(Handle<GlobalVariable>),
    Local(usize),
    Parameter(usize),
}

/// `None` for a value that is no part of a variable or of a parameter.
pub fn root_of(function: &Function, mut pointer: Handle<Expression>) -> Option<Root> {
    loop {
        pointer = match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
            Expression::GlobalVariable(global) => return Some(Root::Global(global)),
            Expression::LocalVariable(local) => return Some(Root::Local(local.index())),
            Expression::FunctionArgument(index) => return Some(Root::Parameter(index as usize)),
            _ => return None,
        };
    }
}

/// The statements that hold no others, at every depth.
pub fn simple_statements<'a>(block: &'a Block, found: &mut Vec<(&'a Statement, Span)>) {
    for (statement, &span) in block.span_iter() {
        match statement {
            Statement::Block(inner) => simple_statements(inner, found),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                simple_statements(first, found);
                simple_statements(second, found);
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    simple_statements(&case.body, found);
                }
            }
            _ => found.push((statement, span)),
        }
    }
}
