//! Does in 32 bits what is proved to come out the same there, which is quicker and reads like the source.

use super::rewriter::Rewriter;
use super::wide_values::{Splitter, builtin_call, is_wide, scalar_of, word};
use crate::arithmetic::{Binary, Conversion, from_real, real};
use crate::builders::{applied, constant, converted, node};
use crate::ir::{Expression, Node, Place};
use crate::types::{Scalar, Type};

const FLOAT: Type = Type::Number(Scalar::Float, 1);

impl Splitter<'_> {
    /// The low 32 bits of an integer, as `scalar`, which is `int` or `uint`.
    pub fn low_word(&mut self, rewriter: &mut Rewriter, value: &Expression, scalar: Scalar) -> Expression {
        use Binary::{Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, ShiftLeft, ShiftRight, Subtract};
        if !is_wide(&value.ty) {
            return converted(self.value(rewriter, value), scalar, 1);
        }
        let word = match &*value.node {
            Node::Constant(lanes) => constant(scalar, lanes[0]),
            Node::Convert(from, how) if from.ty.is_integer() && !how.saturate => self.low_word(rewriter, from, scalar),
            &Node::Read(Place::Variable(variable)) if self.intervals.word_for(value).is_some() => {
                let held =
                    self.type_held_by(rewriter, variable).expect("only a variable in a register has an interval");
                node(held, Node::Read(Place::Variable(variable)))
            }
            // The low word of these depends on no high one.
            Node::Binary(operator @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor), left, right) => {
                applied(*operator, self.low_word(rewriter, left, scalar), self.low_word(rewriter, right, scalar))
            }
            Node::Binary(operator, left, right) => {
                let is_short_shift = matches!(right.constant(), Some(&[..32]));
                let operands = match operator {
                    ShiftLeft if is_short_shift => Some(scalar),
                    ShiftRight if is_short_shift => self.intervals.word_for(left),
                    // The least int divided by -1 is no int.
                    Divide | Remainder => {
                        self.common_word(left, right).filter(|_| self.intervals.word_for(value).is_some())
                    }
                    _ => None,
                };
                match operands {
                    Some(ty) => {
                        applied(*operator, self.low_word(rewriter, left, ty), self.low_word(rewriter, right, ty))
                    }
                    None => word(&self.pairs_in_full(rewriter, value)[0], 0),
                }
            }
            Node::Builtin(builtin, arguments) if matches!(builtin.name, "min" | "max") => {
                match self.common_word(&arguments[0], &arguments[1]) {
                    Some(ty) => builtin_call(
                        builtin.name,
                        arguments.iter().map(|side| self.low_word(rewriter, side, ty)).collect(),
                    ),
                    None => word(&self.pairs_in_full(rewriter, value)[0], 0),
                }
            }
            _ => word(&self.pairs_in_full(rewriter, value)[0], 0),
        };
        converted(word, scalar, 1)
    }

    /// The type of one word that can hold both integers.
    fn common_word(&self, one: &Expression, other: &Expression) -> Option<Scalar> {
        let holds_both = |&scalar: &Scalar| self.intervals.fits(one, scalar) && self.intervals.fits(other, scalar);
        [Scalar::Int, Scalar::UInt].into_iter().find(holds_both)
    }

    /// `None` if it needs all 64 bits.
    pub fn narrow_comparison(
        &mut self,
        rewriter: &mut Rewriter,
        operator: Binary,
        left: &Expression,
        right: &Expression,
    ) -> Option<Expression> {
        if scalar_of(left).is_float() {
            let [left, right] = [exact_float(left)?, exact_float(right)?];
            return Some(applied(operator, self.value(rewriter, &left), self.value(rewriter, &right)));
        }
        // An int that is widened to a ulong is beyond any int's size if it is negative, and so it is as a uint.
        let is_widened_int =
            |value: &Expression| matches!(&*value.node, Node::Convert(from, _) if from.ty == Type::INT);
        let are_alike = scalar_of(left) == Scalar::ULong
            && [left, right].iter().all(|side| is_widened_int(side) || self.intervals.fits(side, Scalar::Int));
        let scalar = self.common_word(left, right).or(are_alike.then_some(Scalar::UInt))?;
        Some(applied(operator, self.low_word(rewriter, left, scalar), self.low_word(rewriter, right, scalar)))
    }
}

/// The float operation that gives what this double is once it is rounded to a float.
///
/// A double has more than twice a float's digits, so rounding one result twice is the same as rounding it once. That
/// does not hold for a GPU's division, which may be off in its last digits.
pub fn in_floats(double: &Expression) -> Option<Expression> {
    let Node::Binary(operator, left, right) = &*double.node else { return exact_float(double) };
    let divides_exactly = matches!(right.constant(), Some(&[bits]) if bits << 12 == 0 && real(Scalar::Double, bits).abs().log2().abs() < 64.0);
    let is_exact = matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply)
        || (*operator == Binary::Divide && divides_exactly);
    if !is_exact {
        return None;
    }
    let [left, right] = [exact_float(left)?, exact_float(right)?];
    if *operator == Binary::Divide {
        let reciprocal = applied(Binary::Divide, constant(Scalar::Float, from_real(Scalar::Float, 1.0)), right);
        return Some(applied(Binary::Multiply, left, reciprocal));
    }
    Some(applied(*operator, left, right))
}

/// The float that a double was widened from, or that a constant equals.
fn exact_float(value: &Expression) -> Option<Expression> {
    match &*value.node {
        Node::Convert(from, _) if from.ty == FLOAT => Some(from.clone()),
        Node::Convert(from, _) if from.ty.is_integer() && from.ty.size() <= 2 => {
            Some(node(FLOAT, Node::Convert(from.clone(), Conversion::default())))
        }
        Node::Constant(lanes) => {
            let wide = real(Scalar::Double, lanes[0]);
            let is_exact = wide == 0.0 || ((wide as f32).is_normal() && f64::from(wide as f32) == wide);
            (is_exact && lanes.len() == 1).then(|| constant(Scalar::Float, from_real(Scalar::Float, wide)))
        }
        _ => None,
    }
}
