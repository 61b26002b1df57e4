//! The registers of one batch. Each is a row with a value for every lane.

use ndrange_compiler::types::{Scalar, Type};

use crate::lanes::{Busy, CHUNK_LANES, LANES, Mask, Row};
use crate::value::{Unset, Value};

pub type Register = u32;

/// What one work-item's share of a register counts as, towards the limit for a group.
pub const REGISTER_BYTES: u64 = 16;

/// How a register holds its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Width {
    Word,
    /// A word that is extended by its sign.
    SignedWord,
    /// 64 bits, which a pointer has too.
    Long,
}

impl Width {
    pub fn of_scalar(scalar: Scalar) -> Self {
        match scalar.size() {
            8 => Self::Long,
            _ if scalar.is_signed() => Self::SignedWord,
            _ => Self::Word,
        }
    }

    /// An array or a struct is held as the pointer to it.
    pub fn of(ty: &Type) -> Self {
        ty.scalar().map_or(Self::Long, Self::of_scalar)
    }
}

/// A register before the kernel runs.
#[derive(Clone, Copy)]
pub struct RegisterStart {
    pub width: Width,
    pub value: Value,
}

pub struct Operands {
    pub to: Register,
    pub inputs: Box<[Register]>,
}

/// Computes one formula for the busy lanes, whose inputs are all set.
///
/// If a lane has a fault to report, it changes nothing and gives false.
pub type Routine = fn(&mut Registers, &Operands, &Busy) -> bool;

/// A register uses its row in `words` or its row in `longs`, as its width says.
pub struct Registers {
    widths: Vec<Width>,
    words: Vec<Row<u32>>,
    longs: Vec<Row<u64>>,
    /// The lanes whose value stems from one that was never set.
    unset: Vec<Mask>,
    /// Where the values of those lanes stem from.
    marks: Vec<Option<Box<Row<Unset>>>>,
}

/// The entry of a row: `u32` or `u64`.
pub trait Bits: Copy + Into<u64> {
    fn rows(registers: &Registers) -> &[Row<Self>];
    fn rows_mut(registers: &mut Registers) -> &mut [Row<Self>];
    fn cut(bits: u64) -> Self;
}

macro_rules! bits_in {
    ($rows:ident: $ty:ty) => {
        impl Bits for $ty {
            #[inline(always)]
            fn rows(registers: &Registers) -> &[Row<Self>] {
                &registers.$rows
            }

            #[inline(always)]
            fn rows_mut(registers: &mut Registers) -> &mut [Row<Self>] {
                &mut registers.$rows
            }

            #[inline(always)]
            fn cut(bits: u64) -> Self {
                bits as Self
            }
        }
    };
}

bits_in!(words: u32);
bits_in!(longs: u64);

impl Registers {
    pub fn new(starts: &[RegisterStart]) -> Self {
        let count = starts.len();
        let mut registers = Self {
            widths: starts.iter().map(|start| start.width).collect(),
            words: bytemuck::zeroed_vec(count),
            longs: bytemuck::zeroed_vec(count),
            unset: vec![Mask::NONE; count],
            marks: vec![None; count],
        };
        let all = &Busy::new(Mask::of_range(0..LANES));
        for (register, start) in (0..).zip(starts) {
            if start.value != Value::default() {
                registers.fill(register, all, start.value);
            }
        }
        registers
    }

    #[inline(always)]
    pub fn is_long(&self, register: Register) -> bool {
        self.widths[register as usize] == Width::Long
    }

    #[inline(always)]
    pub fn row<T: Bits>(&self, register: Register) -> &Row<T> {
        &T::rows(self)[register as usize]
    }

    /// What is written to it stays unset where the register was, until `mark_set`.
    #[inline(always)]
    pub fn row_mut<T: Bits>(&mut self, register: Register) -> &mut Row<T> {
        &mut T::rows_mut(self)[register as usize]
    }

    #[inline(always)]
    pub fn unset_lanes(&self, register: Register) -> Mask {
        self.unset[register as usize]
    }

    #[inline(always)]
    pub fn mark_set(&mut self, register: Register, lanes: Mask) {
        // Nearly always there is nothing to do, and the next instruction would have to wait for a write.
        if !self.unset_lanes(register).is_empty() {
            self.unset[register as usize] -= lanes;
        }
    }

    /// One lane's number as `arithmetic` holds it, or its pointer.
    #[inline(always)]
    pub fn bits(&self, register: Register, lane: usize) -> u64 {
        match self.widths[register as usize] {
            Width::Word => self.row::<u32>(register)[lane].into(),
            Width::SignedWord => self.row::<u32>(register)[lane] as i32 as u64,
            Width::Long => self.row::<u64>(register)[lane],
        }
    }

    #[inline(always)]
    pub fn set_bits(&mut self, register: Register, lane: usize, bits: u64) {
        if self.is_long(register) {
            self.row_mut(register)[lane] = bits;
        } else {
            self.row_mut(register)[lane] = bits as u32;
        }
    }

    pub fn get(&self, register: Register, lane: usize) -> Value {
        let unset = match &self.marks[register as usize] {
            Some(marks) if self.unset_lanes(register).has(lane) => marks[lane],
            _ => Unset::NONE,
        };
        Value { bits: self.bits(register, lane), unset }
    }

    pub fn set(&mut self, register: Register, lane: usize, value: Value) {
        self.set_bits(register, lane, value.bits);
        self.mark(register, Mask::of_lane(lane), value.unset);
    }

    pub fn mark(&mut self, register: Register, lanes: Mask, unset: Unset) {
        if unset == Unset::NONE {
            self.mark_set(register, lanes);
            return;
        }
        self.unset[register as usize] |= lanes;
        let marks = self.marks[register as usize].get_or_insert_with(|| Box::new([Unset::NONE; LANES]));
        for lane in lanes {
            marks[lane] = unset;
        }
    }

    pub fn fill(&mut self, register: Register, busy: &Busy, value: Value) {
        if self.is_long(register) {
            self.map(register, [], busy, |[]: [u64; 0]| value.bits);
        } else {
            self.map(register, [], busy, |[]: [u32; 0]| value.bits as u32);
        }
        self.mark(register, busy.mask, value.unset);
    }

    /// Takes these lanes of a row.
    #[inline(always)]
    pub fn set_lanes<T: Bits>(&mut self, register: Register, values: &Row<T>, lanes: Mask) {
        let row = self.row_mut(register);
        lanes.visit(|lane| row[lane] = values[lane]);
    }

    /// Both registers have one width.
    pub fn copy(&mut self, to: Register, from: Register, busy: &Busy) {
        if self.is_long(to) {
            self.map(to, [from], busy, |[bits]: [u64; 1]| bits);
        } else {
            self.map(to, [from], busy, |[bits]: [u32; 1]| bits);
        }
        let unset = self.unset_lanes(from) & busy.mask;
        self.mark_set(to, busy.mask - unset);
        if !unset.is_empty() {
            self.copy_marks(to, from, unset);
        }
    }

    #[inline(never)]
    fn copy_marks(&mut self, to: Register, from: Register, lanes: Mask) {
        self.unset[to as usize] |= lanes;
        let Ok([marks, Some(source)]) = self.marks.get_disjoint_mut([to as usize, from as usize]) else { return };
        let marks = marks.get_or_insert_with(|| source.clone());
        for lane in lanes {
            marks[lane] = source[lane];
        }
    }

    /// Sets `to` to a function of the inputs, a chunk at a time. The compiler makes SIMD instructions of that.
    ///
    /// The function is also given the stale values of idle lanes, so it must be quick and must not fail.
    #[inline(always)]
    pub fn map<From: Bits, To: Bits, const N: usize>(
        &mut self,
        to: Register,
        inputs: [Register; N],
        busy: &Busy,
        function: impl Fn([From; N]) -> To,
    ) {
        if busy.count == 1 {
            let lane = busy.first % LANES;
            self.row_mut(to)[lane] = function(self.in_lane(inputs, lane));
            return;
        }
        for chunk in busy.chunks.clone() {
            let chunk = chunk % (LANES / CHUNK_LANES);
            let first = chunk * CHUNK_LANES;
            let mut results = [To::cut(0); CHUNK_LANES];
            for (index, result) in results.iter_mut().enumerate() {
                *result = function(self.in_lane(inputs, first + index));
            }
            let targets = &mut self.row_mut(to).as_chunks_mut().0[chunk];
            match busy.in_chunk[chunk] {
                u8::MAX => *targets = results,
                lanes => blend(targets, results, lanes),
            }
        }
    }

    /// As `map`, but one lane at a time, for a function that has no SIMD instruction.
    #[inline(always)]
    pub fn map_each<From: Bits, To: Bits, const N: usize>(
        &mut self,
        to: Register,
        inputs: [Register; N],
        busy: &Busy,
        function: impl Fn([From; N]) -> To,
    ) {
        for lane in busy.mask {
            self.row_mut(to)[lane] = function(self.in_lane(inputs, lane));
        }
    }

    #[inline(always)]
    fn in_lane<T: Bits, const N: usize>(&self, registers: [Register; N], lane: usize) -> [T; N] {
        let mut values = [T::cut(0); N];
        for (value, register) in values.iter_mut().zip(registers) {
            *value = self.row(register)[lane];
        }
        values
    }

    /// The busy lanes whose value passes a test.
    #[inline(always)]
    pub fn lanes_where<T: Bits>(&self, register: Register, busy: &Busy, test: impl Fn(T) -> bool) -> Mask {
        let row = self.row(register);
        if busy.count == 1 {
            return if test(row[busy.first % LANES]) { busy.mask } else { Mask::NONE };
        }
        // Most tests give one answer for all, which is quicker to count than to make a mask of.
        if let Some(lanes) = busy.mask.as_range() {
            match row[lanes].iter().map(|&value| u32::from(test(value))).sum() {
                0 => return Mask::NONE,
                count if count == busy.count => return busy.mask,
                _ => {}
            }
        }
        let mut passed = [0; LANES / CHUNK_LANES];
        for chunk in busy.chunks.clone() {
            let chunk = chunk % passed.len();
            let mut bits = 0_u32;
            for index in 0..CHUNK_LANES {
                bits |= if test(row[chunk * CHUNK_LANES + index]) { 1 << index } else { 0 };
            }
            passed[chunk] = bits as u8;
        }
        Mask::of_chunks(passed) & busy.mask
    }

    /// The busy lanes that hold these bits.
    pub fn lanes_holding(&self, register: Register, busy: &Busy, bits: u64) -> Mask {
        if self.is_long(register) {
            self.lanes_where(register, busy, |held: u64| held == bits)
        } else {
            self.lanes_where(register, busy, |held: u32| held == bits as u32)
        }
    }

    /// Takes the first of `lanes` out, with all that hold the same value, and gives that value and those lanes.
    pub fn take_alike(&self, register: Register, lanes: &mut Mask) -> Option<(u64, Mask)> {
        if lanes.is_empty() {
            return None;
        }
        let bits = self.bits(register, lanes.first());
        let alike = self.lanes_holding(register, &Busy::new(*lanes), bits);
        *lanes -= alike;
        Some((bits, alike))
    }
}

/// Takes the results of those lanes of a chunk whose bits are set.
#[inline(never)]
fn blend<T: Bits>(targets: &mut [T; CHUNK_LANES], results: [T; CHUNK_LANES], lanes: u8) {
    let mut blended = *targets;
    for index in 0..CHUNK_LANES {
        let taken = if u32::from(lanes) & (1 << index) != 0 { u64::MAX } else { 0 };
        blended[index] = T::cut((results[index].into() & taken) | (blended[index].into() & !taken));
    }
    *targets = blended;
}
