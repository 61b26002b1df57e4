//! Conversions from and to numbers of 64 bits.

use super::narrow::in_floats;
use super::rewriter::{PAIR, Rewriter, uint};
use super::wide_values::{Splitter, is_wide, pair_of, scalar_of, widened, word};
use crate::arithmetic::{Binary, Conversion, Rounding, saturated};
use crate::builders::{converted, node, swizzled};
use crate::ir::{Expression, Node};
use crate::types::{Scalar, Type};

impl Splitter<'_> {
    /// For each lane, a pair if `to` has 64 bits, and otherwise a number of that type.
    pub fn conversion(
        &mut self,
        rewriter: &mut Rewriter,
        value: &Expression,
        to: Scalar,
        how: Conversion,
    ) -> Vec<Expression> {
        if value.ty.lanes() == 1
            && is_wide(&value.ty)
            && to.size() < 8
            && let Some(narrow) = self.narrow_conversion(rewriter, value, to, how)
        {
            return vec![narrow];
        }
        let lanes = if is_wide(&value.ty) {
            self.pairs(rewriter, value)
        } else if value.ty.lanes() == 1 {
            vec![self.value(rewriter, value)]
        } else {
            let vector = self.value(rewriter, value);
            let vector = rewriter.saved(vector);
            (0..value.ty.lanes()).map(|lane| swizzled(vector.clone(), vec![lane])).collect()
        };
        lanes.into_iter().map(|lane| self.converted_lane(rewriter, lane, scalar_of(value), to, how)).collect()
    }

    /// `None` if it needs all 64 bits.
    fn narrow_conversion(
        &mut self,
        rewriter: &mut Rewriter,
        value: &Expression,
        to: Scalar,
        how: Conversion,
    ) -> Option<Expression> {
        if scalar_of(value).is_float() {
            let float = in_floats(value).filter(|_| to == Scalar::Float && how == Conversion::default())?;
            return Some(self.value(rewriter, &float));
        }
        let keeps_low_bits = !to.is_float() && to != Scalar::Bool && !how.saturate;
        let word_type =
            self.intervals.word_for(value).or(keeps_low_bits.then_some(Scalar::integer(4, to.is_signed())))?;
        let word = self.low_word(rewriter, value, word_type);
        Some(if word_type == to { word } else { node(Type::Number(to, 1), Node::Convert(word, how)) })
    }

    /// `value` is a pair if `from` has 64 bits.
    fn converted_lane(
        &mut self,
        rewriter: &mut Rewriter,
        value: Expression,
        from: Scalar,
        to: Scalar,
        how: Conversion,
    ) -> Expression {
        let result_type = if to.size() == 8 { PAIR } else { Type::Number(to, 1) };
        if from == Scalar::Half || to == Scalar::Half {
            rewriter.refuse("The page's WGSL has no half");
            return value;
        }
        if from == to {
            return value;
        }
        if to == Scalar::Bool {
            let holds = self.comparison(rewriter, Binary::NotEqual, from, value, pair_of(uint(0), uint(0)));
            return converted(holds, to, 1);
        }
        if from == Scalar::Float {
            let double = self.call_for(rewriter, Scalar::Double, "from_float", vec![value], PAIR);
            return self.converted_lane(rewriter, double, Scalar::Double, to, how);
        }
        if from.size() < 8 {
            let pair = widened(rewriter, value);
            let is_exact = Conversion { rounding: Rounding::Usual, ..how };
            return self.converted_lane(rewriter, pair, Scalar::integer(8, from.is_signed()), to, is_exact);
        }
        if to.is_float() {
            if !matches!(how.rounding, Rounding::Usual | Rounding::Nearest) {
                rewriter.refuse("WGSL cannot choose how a number is rounded to a float");
            }
            return self.call_for(rewriter, to, &format!("from_{}", from.name()), vec![value], result_type);
        }
        if from.is_float() {
            return self.whole_part(rewriter, value, to, how);
        }
        let pair = if how.saturate { self.clamped(rewriter, value, from, to) } else { value };
        if to.size() == 8 { pair } else { converted(word(&pair, 0), to, 1) }
    }

    /// From a double to an integer. Where it does not fit, it does as `arithmetic::convert` does.
    fn whole_part(
        &mut self,
        rewriter: &mut Rewriter,
        mut double: Expression,
        to: Scalar,
        how: Conversion,
    ) -> Expression {
        let rounding = match how.rounding {
            Rounding::Usual | Rounding::Zero => None,
            Rounding::Nearest => Some("rint"),
            Rounding::Up => Some("ceil"),
            Rounding::Down => Some("floor"),
        };
        if let Some(rounding) = rounding {
            double = self.call_for(rewriter, Scalar::Double, rounding, vec![double], PAIR);
        }
        let long = Scalar::integer(8, to.is_signed());
        let pair = self.call_for(rewriter, long, "from_double", vec![double], PAIR);
        if to == long {
            return pair;
        }
        let range = if how.saturate { to } else { Scalar::integer(4, to.is_signed()) };
        converted(word(&self.clamped(rewriter, pair, long, range), 0), to, 1)
    }

    /// The nearest value that both types can hold.
    fn clamped(&mut self, rewriter: &mut Rewriter, pair: Expression, from: Scalar, to: Scalar) -> Expression {
        let [least, most] = [i128::MIN, i128::MAX].map(|end| {
            let bits = saturated(from, saturated(to, end)) as u64;
            pair_of(uint(bits), uint(bits >> 32))
        });
        self.call_for(rewriter, from, "clamp", vec![pair, least, most], PAIR)
    }
}
