//! Builds expressions whose operands are typed already, and folds constants.

use crate::arithmetic::{Binary, Conversion, binary, convert, from_real, overflows, wrapped};
use crate::builtins::Formula;
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

pub fn constant(scalar: Scalar, bits: u64) -> Expression {
    node(Type::Number(scalar, 1), Node::Constant(vec![wrapped(scalar, bits)]))
}

/// The value of an expression whose type is void.
pub fn nothing() -> Expression {
    node(Type::Void, Node::Constant(Vec::new()))
}

/// An expression of this type, which is a constant if its operands are.
pub fn node(ty: Type, node: Node) -> Expression {
    match folded(&ty, &node) {
        Some(lanes) => Expression::new(ty, Node::Constant(lanes)),
        None => Expression::new(ty, node),
    }
}

/// The lanes of its value, if they can be known before the kernel runs.
fn folded(ty: &Type, node: &Node) -> Option<Vec<u64>> {
    Some(match node {
        Node::Binary(operator, left, right) => {
            let scalar = left.ty.scalar()?;
            let lanes = left.constant()?.iter().zip(right.constant()?);
            // What is undefined is left for the run to report.
            if operator.divides() && !scalar.is_float() && right.constant()?.contains(&0) {
                return None;
            }
            if right.constant()?.iter().any(|&count| operator.shifts_all_out(scalar, count)) {
                return None;
            }
            lanes.map(|(&a, &b)| binary(*operator, scalar, a, b)).collect()
        }
        Node::Convert(value, conversion) => match (value.ty.number(), ty.number()) {
            (Some((from, _)), Some((to, _))) => {
                if value.constant()?.iter().any(|&bits| overflows(from, to, *conversion, bits)) {
                    return None;
                }
                value.constant()?.iter().map(|&bits| convert(from, to, *conversion, bits)).collect()
            }
            // Of the conversions to or from a pointer, only that of null is known.
            _ => value.constant().filter(|lanes| *lanes == [0])?.into(),
        },
        Node::Swizzle(value, lanes) => {
            let source = value.constant()?;
            lanes.iter().map(|&lane| source[usize::from(lane)]).collect()
        }
        Node::Compose(parts) => parts.iter().map(Expression::constant).collect::<Option<Vec<_>>>()?.concat(),
        Node::Reinterpret(value) => {
            let (from, _) = value.ty.number()?;
            let (to, lanes) = ty.number()?;
            let mut bytes = from.bytes_of(value.constant()?);
            bytes.resize(ty.size() as usize, 0);
            to.values_in(&bytes).take(lanes.into()).collect()
        }
        Node::Builtin(builtin, arguments) => {
            let values = arguments.iter().map(Expression::constant).collect::<Option<Vec<_>>>()?;
            let scalar = arguments[0].ty.scalar()?;
            let inputs = |lane: usize| match builtin.formula {
                Formula::Geometric(_) => values.concat(),
                _ => values.iter().map(|lanes| lanes[lane]).collect(),
            };
            (0..ty.lanes().into()).map(|lane| builtin.evaluate(scalar, lane, &inputs(lane))).collect()
        }
        _ => return None,
    })
}

/// Converts each lane, and spreads a scalar over a vector.
pub fn converted(value: Expression, scalar: Scalar, lanes: u8) -> Expression {
    let ty = Type::Number(scalar, value.ty.lanes());
    let value = if value.ty == ty { value } else { node(ty, Node::Convert(value, Conversion::default())) };
    if value.ty.lanes() == lanes { value } else { swizzled(value, vec![0; lanes.into()]) }
}

pub fn swizzled(value: Expression, lanes: Vec<u8>) -> Expression {
    let scalar = value.ty.scalar().unwrap_or(Scalar::Int);
    node(Type::Number(scalar, lanes.len() as u8), Node::Swizzle(value, lanes))
}

/// An operator on operands that have one type already.
pub fn applied(operator: Binary, left: Expression, right: Expression) -> Expression {
    let ty = match left.ty.number() {
        Some((scalar, lanes)) if operator.gives_truth() => truth_type(scalar, lanes),
        _ => left.ty.clone(),
    };
    node(ty, Node::Binary(operator, left, right))
}

/// The type that comparing such numbers gives.
pub fn truth_type(scalar: Scalar, lanes: u8) -> Type {
    if lanes == 1 { Type::INT } else { Type::Number(Scalar::integer(scalar.size(), true), lanes) }
}

/// A whole number as a value of the same type as `like`.
pub fn number_like(like: &Expression, value: i32) -> Expression {
    let (scalar, lanes) = like.ty.number().unwrap_or((Scalar::Int, 1));
    converted(constant(Scalar::Int, value as u64), scalar, lanes)
}

pub fn negated(value: Expression) -> Expression {
    // Subtracting from −0.0 turns the sign of a zero too.
    let zero = match value.ty.number() {
        Some((scalar, lanes)) if scalar.is_float() => {
            converted(constant(scalar, from_real(scalar, -0.0)), scalar, lanes)
        }
        _ => number_like(&value, 0),
    };
    applied(Binary::Subtract, zero, value)
}

/// A true lane of a vector is −1, where a true scalar is 1.
pub fn as_truth(zero_or_one: Expression) -> Expression {
    if zero_or_one.ty.lanes() > 1 { negated(zero_or_one) } else { zero_or_one }
}

/// A pointer, moved by `index` times `stride` bytes.
pub fn offset(pointer: Expression, index: Expression, stride: i64) -> Expression {
    node(pointer.ty.clone(), Node::Offset(pointer, index, stride))
}
