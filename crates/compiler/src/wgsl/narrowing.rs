//! Does without `long` and `double`, which WGSL lacks, where 32 bits give the very same result.

use super::intervals::Intervals;
use crate::arithmetic::{Binary, Conversion, from_real, real};
use crate::builders::constant;
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

const FLOAT: Type = Type::Number(Scalar::Float, 1);
const DOUBLE: Type = Type::Number(Scalar::Double, 1);

pub fn is_long(ty: &Type) -> bool {
    ty.is_integer() && ty.size() == 8
}

fn is_shorter_integer(ty: &Type) -> bool {
    ty.is_integer() && !is_long(ty)
}

/// `None` if the outermost operation of `expression` needs no change, or cannot be done in 32 bits.
pub fn in_32_bits(expression: &Expression, intervals: &Intervals) -> Option<Expression> {
    let keeps_low_bits = is_shorter_integer(&expression.ty) && expression.ty != Type::BOOL;
    let node = match &*expression.node {
        Node::Convert(from, how) if keeps_low_bits && !how.saturate && is_long(&from.ty) => {
            Node::Convert(low_word(from, intervals)?, *how)
        }
        Node::Offset(base, index, stride) if is_long(&index.ty) => {
            Node::Offset(base.clone(), low_word(index, intervals)?, *stride)
        }
        Node::Binary(operator, left, right) if operator.gives_truth() && is_long(&left.ty) => {
            if let Some((left, right)) = comparable_words(left, right, intervals) {
                Node::Binary(*operator, left, right)
            } else {
                let (right, left) = comparable_words(right, left, intervals)?;
                Node::Binary(*operator, left, right)
            }
        }
        Node::Binary(operator, left, right) if operator.gives_truth() && left.ty == DOUBLE => {
            Node::Binary(*operator, exact_float(left)?, exact_float(right)?)
        }
        // A double has more than twice a float's digits, so rounding one result twice is the same as rounding it once.
        Node::Convert(from, how) if expression.ty == FLOAT && from.ty == DOUBLE && *how == Conversion::default() => {
            let Node::Binary(operator, left, right) = &*from.node else { return None };
            Node::Binary(*operator, exact_float(left)?, exact_float(right)?)
        }
        _ => return None,
    };
    Some(Expression::new(expression.ty.clone(), node))
}

/// The low half of a `long` that is only added and multiplied, which needs no upper half.
fn low_word(value: &Expression, intervals: &Intervals) -> Option<Expression> {
    use Binary::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
    if !value.ty.is_integer() {
        return None;
    }
    if let Some(lanes) = value.constant() {
        return Some(constant(Scalar::UInt, lanes[0]));
    }
    if !is_long(&value.ty) {
        return Some(Expression::new(Type::UINT, Node::Convert(value.clone(), Conversion::default())));
    }
    match &*value.node {
        Node::Convert(from, how) if !how.saturate => low_word(from, intervals),
        Node::Binary(operator @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor), left, right) => {
            let node = Node::Binary(*operator, low_word(left, intervals)?, low_word(right, intervals)?);
            Some(Expression::new(Type::UINT, node))
        }
        _ => Some(constant(Scalar::UInt, intervals.value_of(value)? as u64)),
    }
}

/// The value of an integer, if it is known, and fits both an `int` and a `uint`.
fn small_value(value: &Expression, intervals: &Intervals) -> Option<u64> {
    let value = i32::try_from(intervals.value_of(value)?).ok()?;
    u64::try_from(value).ok()
}

/// A widened word and a small `long` whose value is known, in that order, as words that compare alike.
fn comparable_words(
    widened: &Expression,
    small: &Expression,
    intervals: &Intervals,
) -> Option<(Expression, Expression)> {
    let small = small_value(small, intervals)?;
    if let Some(widened) = small_value(widened, intervals) {
        return Some((constant(Scalar::Int, widened), constant(Scalar::Int, small)));
    }
    let Node::Convert(from, Conversion { saturate: false, .. }) = &*widened.node else { return None };
    if !is_shorter_integer(&from.ty) {
        return None;
    }
    let (from_scalar, _) = from.ty.number()?;
    let (long_scalar, _) = widened.ty.number()?;
    // A negative word that is widened to a ulong is beyond any small value, and so it is as a uint.
    let scalar = if from_scalar.is_signed() && long_scalar.is_signed() { Scalar::Int } else { Scalar::UInt };
    let word = Expression::new(Type::Number(scalar, 1), Node::Convert(from.clone(), Conversion::default()));
    Some((word, constant(scalar, small)))
}

/// The float that a double was widened from, or that a constant equals.
fn exact_float(value: &Expression) -> Option<Expression> {
    match &*value.node {
        Node::Convert(from, _) if from.ty == FLOAT => Some(from.clone()),
        Node::Constant(lanes) => {
            let wide = real(Scalar::Double, lanes[0]);
            let is_exact = f64::from(wide as f32) == wide;
            is_exact.then(|| Expression::new(FLOAT, Node::Constant(vec![from_real(Scalar::Float, wide)])))
        }
        _ => None,
    }
}
