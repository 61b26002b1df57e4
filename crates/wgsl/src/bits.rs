//! WGSL's built-in functions on bits, and those that pack a vector into a word.

use naga::MathFunction;
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::node;
use ndrange_compiler::ir::Node;
use ndrange_compiler::types::{Scalar, Type};

use crate::body::Body;
use crate::term::{Operand, Term, folded};
use crate::types::Result;

/// A run of so many bits, and a mask that picks the lower of every two neighbouring runs.
const RUNS_AND_MASKS: [(i64, i64); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

/// The lowest bits of each lane, side by side in one word.
fn packed(vector: &Term) -> Term {
    let bits = 32 / i64::from(vector.width());
    let mask = (1 << bits) - 1;
    let unsigned = vector.to(Scalar::UInt);
    let fields = (0..).zip(unsigned.lanes()).map(|(index, lane)| (lane & mask) << (index * bits));
    folded(fields, Binary::BitOr)
}

/// Signed lanes are extended by their sign.
fn unpacked(word: &Term, lanes: i64, scalar: Scalar) -> Term {
    let bits = 32 / lanes;
    Term::vector((1..=lanes).map(|number| (word.to(scalar) << (32 - number * bits)) >> (32 - bits)))
}

fn reinterpreted(value: Term, ty: Type) -> Term {
    Term(node(ty, Node::Reinterpret(value.0)))
}

impl Body<'_, '_> {
    /// The arguments must have been saved, as a formula may use one more than once.
    pub fn bit_function(&mut self, function: MathFunction, arguments: &[Term]) -> Result<Term> {
        use MathFunction::*;
        use Scalar::{Float, Half, Int, UInt};
        Ok(match (function, arguments) {
            (Pack4x8snorm, [x]) => self.packed_normalised(x, -1, 127),
            (Pack4x8unorm, [x]) => self.packed_normalised(x, 0, 255),
            (Pack2x16snorm, [x]) => self.packed_normalised(x, -1, 32_767),
            (Pack2x16unorm, [x]) => self.packed_normalised(x, 0, 65_535),
            (Pack4xI8 | Pack4xU8, [x]) => packed(x),
            (Pack4xI8Clamp, [x]) => packed(&self.saved_term(x.clamp(-128, 127))),
            (Pack4xU8Clamp, [x]) => packed(&self.saved_term(x.min(255))),
            (Pack2x16float, [x]) => reinterpreted(x.to(Half), Type::UINT),
            (Unpack4x8snorm, [x]) => (unpacked(x, 4, Int).to(Float) / 127).clamp(-1, 1),
            (Unpack4x8unorm, [x]) => unpacked(x, 4, UInt).to(Float) / 255,
            (Unpack2x16snorm, [x]) => (unpacked(x, 2, Int).to(Float) / 32_767).clamp(-1, 1),
            (Unpack2x16unorm, [x]) => unpacked(x, 2, UInt).to(Float) / 65_535,
            (Unpack4xI8, [x]) => unpacked(x, 4, Int),
            (Unpack4xU8, [x]) => unpacked(x, 4, UInt),
            (Unpack2x16float, [x]) => reinterpreted(x.clone(), Type::Number(Half, 2)).to(Float),
            (QuantizeToF16, [x]) => x.to(Half).to(Float),
            (Dot4I8Packed | Dot4U8Packed, [a, b]) => {
                let scalar = if function == Dot4I8Packed { Int } else { UInt };
                folded(self.saved_term(unpacked(a, 4, scalar) * unpacked(b, 4, scalar)).lanes(), Binary::Add)
            }
            (FirstTrailingBit, [x]) => x.call("ctz", &[]).unless(x.apply(Binary::Equal, 0), -1),
            // Of a negative number, it is the first bit that differs from the sign.
            (FirstLeadingBit, [x]) if x.scalar().is_signed() => 31.typed_like(x) - (x ^ (x >> 31)).call("clz", &[]),
            (FirstLeadingBit, [x]) => 31.typed_like(x) - x.call("clz", &[]),
            (ReverseBits, [x]) => self.reversed_bits(x),
            (ExtractBits, [x, start, count]) => {
                let (start, count) = self.clamped_field(start, count);
                let other_bits = 32.typed_like(&count) - &count;
                let field = (x << (&other_bits - start)) >> other_bits;
                field.unless(count.apply(Binary::Equal, 0), 0)
            }
            (InsertBits, [x, new, start, count]) => {
                let (start, count) = self.clamped_field(start, count);
                let ones = (-1).typed_like(&count) >> (32.typed_like(&count) - &count);
                let mask = (ones << &start).unless(count.apply(Binary::Equal, 0), 0);
                x ^ ((x ^ (new << start)) & mask)
            }
            _ => return self.span().unsupported("NDRange Lab does not take this built-in function."),
        })
    }

    /// Each lane is cut to the range from `least` to 1, scaled and rounded.
    fn packed_normalised(&mut self, vector: &Term, least: i64, scale: i64) -> Term {
        let rounded = (vector.clamp(least, 1) * scale + 0.5).call("floor", &[]);
        packed(&self.saved_term(rounded.saturated_to(Scalar::Int)))
    }

    /// Swaps neighbouring bits, then neighbouring pairs of bits, and so on.
    fn reversed_bits(&mut self, value: &Term) -> Term {
        let mut bits = value.to(Scalar::UInt);
        for (run, mask) in RUNS_AND_MASKS {
            bits = self.saved_term(((&bits >> run) & mask) | ((&bits & mask) << run));
        }
        bits.to(value.scalar())
    }

    /// The start and the count of some bits, cut down to those that a word has.
    fn clamped_field(&mut self, start: &Term, count: &Term) -> (Term, Term) {
        let start = self.saved_term(start.min(32));
        let count = self.saved_term(count.min(32.typed_like(count) - &start));
        (start, count)
    }
}
