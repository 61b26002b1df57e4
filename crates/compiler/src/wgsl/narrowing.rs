//! Does without `long` and `double`, which WGSL lacks, where 32 bits give the very same result.

use super::known::Known;
use crate::arithmetic::{Binary, Conversion, from_real, real, wrapped};
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

const FLOAT: Type = Type::Number(Scalar::Float, 1);
const DOUBLE: Type = Type::Number(Scalar::Double, 1);

/// `None` if the outermost operation of `expression` needs no change, or cannot be narrowed.
pub fn narrowed(expression: &Expression, known: &Known) -> Option<Expression> {
    let is_long = |value: &Expression| value.ty.is_integer() && value.ty.size() == 8;
    let is_word = expression.ty.is_integer() && !is_long(expression) && expression.ty != Type::BOOL;
    let node = match &*expression.node {
        Node::Convert(from, how) if is_word && !how.saturate && is_long(from) => {
            Node::Convert(low_word(from, known)?, *how)
        }
        Node::Offset(base, index, stride) if is_long(index) => {
            Node::Offset(base.clone(), low_word(index, known)?, *stride)
        }
        Node::Binary(operator, left, right) if operator.gives_truth() && is_long(left) => {
            let [left, right] = compared_words(left, right, known)
                .or_else(|| compared_words(right, left, known).map(|[a, b]| [b, a]))?;
            Node::Binary(*operator, left, right)
        }
        Node::Binary(operator, left, right) if operator.gives_truth() && left.ty == DOUBLE => {
            Node::Binary(*operator, exact_float(left)?, exact_float(right)?)
        }
        // A double has more than twice a float's digits, so rounding one result twice is the same as rounding it once.
        Node::Convert(from, how) if expression.ty == FLOAT && from.ty == DOUBLE && *how == Conversion::default() => {
            match &*from.node {
                Node::Binary(operator, left, right) => Node::Binary(*operator, exact_float(left)?, exact_float(right)?),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Expression::new(expression.ty.clone(), node))
}

fn word(scalar: Scalar, value: i128) -> Expression {
    Expression::new(Type::Number(scalar, 1), Node::Constant(vec![wrapped(scalar, value as u64)]))
}

fn known_value(value: &Expression, known: &Known) -> Option<i128> {
    known.interval(value).filter(|(least, most)| least == most).map(|interval| interval.0)
}

/// The low half of a `long` that is only added and multiplied, which needs no upper half.
fn low_word(value: &Expression, known: &Known) -> Option<Expression> {
    use Binary::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
    let node = match &*value.node {
        _ if !value.ty.is_integer() => return None,
        Node::Constant(lanes) => return Some(word(Scalar::UInt, lanes[0].into())),
        _ if value.ty.size() < 8 => Node::Convert(value.clone(), Conversion::default()),
        Node::Convert(from, how) if !how.saturate => return low_word(from, known),
        Node::Binary(operator @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor), left, right) => {
            Node::Binary(*operator, low_word(left, known)?, low_word(right, known)?)
        }
        _ => return Some(word(Scalar::UInt, known_value(value, known)?)),
    };
    Some(Expression::new(Type::UINT, node))
}

/// A widened word and a small `long` whose value is known, as words that compare alike.
fn compared_words(widened: &Expression, small: &Expression, known: &Known) -> Option<[Expression; 2]> {
    let value = known_value(small, known).filter(|value| (0..1 << 31).contains(value))?;
    if let Some(own) = known_value(widened, known).filter(|own| (0..1 << 31).contains(own)) {
        return Some([own, value].map(|value| word(Scalar::Int, value)));
    }
    let Node::Convert(from, Conversion { saturate: false, .. }) = &*widened.node else { return None };
    let (from_scalar, _) = from.ty.number().filter(|_| from.ty.is_integer() && from.ty.size() < 8)?;
    // A negative word that is widened to a ulong is beyond any small value, and so it is as a uint.
    let scalar = Scalar::integer(4, from_scalar.is_signed() && widened.ty.number()?.0.is_signed());
    Some([
        Expression::new(Type::Number(scalar, 1), Node::Convert(from.clone(), Conversion::default())),
        word(scalar, value),
    ])
}

/// The float that a double was widened from, or that a constant equals.
fn exact_float(value: &Expression) -> Option<Expression> {
    match &*value.node {
        Node::Convert(from, _) if from.ty == FLOAT => Some(from.clone()),
        Node::Constant(lanes) => {
            let wide = real(Scalar::Double, lanes[0]);
            (f64::from(wide as f32) == wide)
                .then(|| Expression::new(FLOAT, Node::Constant(vec![from_real(Scalar::Float, wide)])))
        }
        _ => None,
    }
}
