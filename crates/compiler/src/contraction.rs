//! Fuses a product of doubles with the sum that it stands in, so that the two are rounded once.
//!
//! OpenCL C allows that within one expression, and its compilers do so unless the source forbids it. It decides
//! results such as `(int)(0.299 * v + 0.587 * v + 0.114 * v)`.

use crate::arithmetic::{Binary, from_real};
use crate::builders::{negated, node};
use crate::builtins::Builtin;
use crate::ir::{Expression, Node, Program, each_statement_mut};
use crate::types::Scalar;

pub fn contract(program: &mut Program) {
    for function in Vec::from_iter(program.functions.iter().map(|(function, _)| function)) {
        each_statement_mut(program.functions[function].body.as_deref_mut().unwrap_or_default(), &mut |statement| {
            for expression in statement.action.expressions_mut() {
                if expression.nodes().into_iter().any(|part| factors_of(part).is_some()) {
                    *expression = contracted(expression);
                }
            }
        });
    }
}

fn contracted(expression: &Expression) -> Expression {
    fused(expression).as_ref().unwrap_or(expression).with_children(&mut contracted)
}

/// Of two products, the left one is fused.
fn fused(sum: &Expression) -> Option<Expression> {
    let Node::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) = &*sum.node else { return None };
    let with_sign = |term: Expression| if *operator == Binary::Add { term } else { negated(term) };
    let arguments = match (factors_of(left), factors_of(right)) {
        _ if negation_in(sum).is_some() => return None,
        (Some([a, b]), _) => vec![a, b, with_sign(right.clone())],
        (None, Some([a, b])) => vec![with_sign(a), b, left.clone()],
        (None, None) => return None,
    };
    Some(node(sum.ty.clone(), Node::Builtin(Builtin::named("fma", true)?, arguments)))
}

/// `None` unless it is a product of doubles, or the negative of one.
fn factors_of(value: &Expression) -> Option<[Expression; 2]> {
    let inner = negation_in(value);
    match &*inner.unwrap_or(value).node {
        Node::Binary(Binary::Multiply, a, b) if value.ty.scalar() == Some(Scalar::Double) => {
            Some([if inner.is_some() { negated(a.clone()) } else { a.clone() }, b.clone()])
        }
        _ => None,
    }
}

/// The double whose negative this is. The IR has a negation as a subtraction from −0.0.
pub fn negation_in(value: &Expression) -> Option<&Expression> {
    let Node::Binary(Binary::Subtract, zero, inner) = &*value.node else { return None };
    let is_minus_zero = zero.constant()?.iter().all(|&bits| bits == from_real(Scalar::Double, -0.0));
    (is_minus_zero && value.ty.scalar() == Some(Scalar::Double)).then_some(inner)
}
