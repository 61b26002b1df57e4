//! WGSL's built-in functions on bits, and those that pack a vector into a word.

use naga::MathFunction;
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::node;
use ndrange_compiler::ir::Node;
use ndrange_compiler::types::{Scalar, Type};

use crate::body::Body;
use crate::term::{Operand, Term, folded};
use crate::types::Result;

/// Each mask picks the lower of every two neighbouring runs of so many bits.
const SWAPS: [(i64, i64); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

/// The lowest bits of each lane, side by side in one word.
fn packed(lanes: &Term) -> Term {
    let bits = 32 / i64::from(lanes.width());
    let lanes = lanes.to(Scalar::UInt);
    folded((0..).zip(lanes.lanes()).map(|(place, lane)| (lane & ((1 << bits) - 1)) << (place * bits)), Binary::BitOr)
}

/// Signed lanes are extended by their sign.
fn unpacked(word: &Term, count: i64, scalar: Scalar) -> Term {
    let bits = 32 / count;
    Term::vector((1..=count).map(|place| (word.to(scalar) << (32 - place * bits)) >> (32 - bits)))
}

fn reinterpreted(value: Term, ty: Type) -> Term {
    Term(node(ty, Node::Reinterpret(value.0)))
}

impl Body<'_, '_> {
    /// The arguments can be used more than once.
    pub fn bit_function(&mut self, function: MathFunction, arguments: &[Term]) -> Result<Term> {
        use MathFunction::*;
        use Scalar::{Float, Half, Int, UInt};
        let mut normalised = |x: &Term, least: i64, scale: i64| {
            packed(&self.kept_term((x.clamp(least, 1) * scale + 0.5).call("floor", &[]).to(Int)))
        };
        Ok(match (function, arguments) {
            (Pack4x8snorm, [x]) => normalised(x, -1, 127),
            (Pack4x8unorm, [x]) => normalised(x, 0, 255),
            (Pack2x16snorm, [x]) => normalised(x, -1, 32_767),
            (Pack2x16unorm, [x]) => normalised(x, 0, 65_535),
            (Pack4xI8 | Pack4xU8, [x]) => packed(x),
            (Pack4xI8Clamp, [x]) => packed(&self.kept_term(x.clamp(-128, 127))),
            (Pack4xU8Clamp, [x]) => packed(&self.kept_term(x.min(255))),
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
                folded(self.kept_term(unpacked(a, 4, scalar) * unpacked(b, 4, scalar)).lanes(), Binary::Add)
            }
            (FirstTrailingBit, [x]) => x.call("ctz", &[]).unless(x.with(Binary::Equal, 0), -1),
            // Of a negative number, it is the first bit that differs from the sign.
            (FirstLeadingBit, [x]) if x.scalar().is_signed() => 31.beside(x) - (x ^ (x >> 31)).call("clz", &[]),
            (FirstLeadingBit, [x]) => 31.beside(x) - x.call("clz", &[]),
            (ReverseBits, [x]) => {
                let swap = |bits: Term, (run, mask)| self.kept_term(((&bits >> run) & mask) | ((&bits & mask) << run));
                SWAPS.into_iter().fold(x.to(UInt), swap).to(x.scalar())
            }
            (ExtractBits, [x, start, count]) => {
                let (start, count) = self.field(start, count);
                let above = 32.beside(&count) - &count;
                ((x << (&above - start)) >> above).unless(count.with(Binary::Equal, 0), 0)
            }
            (InsertBits, [x, new, start, count]) => {
                let (start, count) = self.field(start, count);
                let ones = (((-1).beside(&count) >> (32.beside(&count) - &count)) << &start)
                    .unless(count.with(Binary::Equal, 0), 0);
                x ^ ((x ^ (new << start)) & ones)
            }
            _ => return self.span().unsupported("NDRange Lab does not take this built-in function."),
        })
    }

    /// The start and the count of some bits, cut down to those that a word has.
    fn field(&mut self, start: &Term, count: &Term) -> (Term, Term) {
        let start = self.kept_term(start.min(32));
        (start.clone(), self.kept_term(count.min(32.beside(count) - start)))
    }
}
