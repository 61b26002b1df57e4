//! One work-item's registers, and the instructions that need nothing else.
//!
//! All of it is inlined into the interpreter's loop.

use std::ops::{Index, IndexMut};

use ndrange_compiler::arithmetic::{Binary, binary, wrapped};
use ndrange_compiler::builtins::{Builtin, PICK};
use ndrange_compiler::types::Scalar;

use crate::bytecode::{Operands, Register, Splice};
use crate::pointer;
use crate::value::{Unset, Value};

/// A geometric function may take two vectors of four.
const MAX_BUILTIN_INPUTS: usize = 8;

pub struct Registers<'a>(pub &'a mut [Value]);

impl Index<Register> for Registers<'_> {
    type Output = Value;

    #[inline(always)]
    fn index(&self, register: Register) -> &Value {
        &self.0[register as usize]
    }
}

impl IndexMut<Register> for Registers<'_> {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Value {
        &mut self.0[register as usize]
    }
}

impl Registers<'_> {
    /// Sets `to` to a function of `from`, which is unset if `from` is.
    #[inline(always)]
    pub fn unary(&mut self, to: Register, from: Register, function: impl FnOnce(u64) -> u64) {
        let value = self[from];
        self[to] = value.with_bits(function(value.bits));
    }

    #[inline(always)]
    pub fn binary(&mut self, operator: Binary, scalar: Scalar, operands: Operands) {
        let left = self[operands.left];
        let right = self[operands.right];
        self[operands.to] = left.with_bits(binary(operator, scalar, left.bits, right.bits)).depending_on(right);
    }

    #[inline(always)]
    pub fn clamped(&self, from: Register, least: Register, most: Register) -> Value {
        let value = self[from];
        let least = self[least];
        let most = self[most];
        let bits = (value.bits as i64).max(least.bits as i64).min(most.bits as i64) as u64;
        value.with_bits(bits).depending_on(least).depending_on(most)
    }

    #[inline(always)]
    pub fn splice(&mut self, splice: Splice) {
        let from = self[splice.from];
        let onto = self[splice.onto];
        let piece_type = Scalar::integer(splice.source.size().min(splice.target.size()), false);
        let piece = wrapped(piece_type, from.bits >> splice.right_shift);
        let bits = wrapped(splice.target, onto.bits | (piece << splice.left_shift));
        self[splice.to] = onto.with_bits(bits).depending_on(from);
    }

    #[inline(always)]
    pub fn builtin(&self, builtin: &'static Builtin, scalar: Scalar, lane: u8, inputs: &[Register]) -> Value {
        // This is `?:`, where the side that is not picked need not be set.
        if std::ptr::eq(builtin, &PICK) {
            let condition = self[inputs[2]];
            let picked = self[inputs[usize::from(condition.bits != 0)]];
            return picked.depending_on(condition);
        }
        let mut arguments = [0; MAX_BUILTIN_INPUTS];
        let mut unset = Unset::NONE;
        for (argument, &input) in arguments.iter_mut().zip(inputs) {
            *argument = self[input].bits;
            unset = unset.max(self[input].unset);
        }
        Value { bits: builtin.evaluate(scalar, lane.into(), &arguments[..inputs.len()]), unset }
    }

    /// An index wraps at 32 bits, as `size_t` does. The offset saturates, so that it cannot wrap back into bounds.
    #[inline(always)]
    pub fn offset(&self, base: Register, index: Register, stride: i32) -> Value {
        let base = self[base];
        let index = self[index];
        let offset = i64::from(pointer::offset_of(base.bits)) + i64::from(index.bits as i32) * i64::from(stride);
        let offset = offset.clamp(i32::MIN.into(), i32::MAX.into()) as u32;
        base.with_bits(pointer::new(pointer::object_of(base.bits), offset)).depending_on(index)
    }
}
