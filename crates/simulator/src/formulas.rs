//! The value of a formula in one lane, and the routines that give it for many lanes at once.
//!
//! A routine is the formula with its operator and its types as constants, so both always give the same.

use ndrange_compiler::arithmetic::{Binary, Conversion, binary, convert, from_result, overflows, real, wrapped};
use ndrange_compiler::builtins::{self, Builtin, PICK};
use ndrange_compiler::types::Scalar;

use crate::bytecode::Formula;
use crate::lanes::Busy;
use crate::pointer;
use crate::registers::{Bits, Operands, Register, Registers, Routine, Width};

/// A geometric function may take two vectors of four.
pub const MAX_INPUTS: usize = 8;
/// With a word as its index, such a stride moves a pointer by less than 2⁴⁴ bytes.
const MAX_PLAIN_STRIDE: u32 = 1 << 11;

impl Formula {
    pub fn value(self, inputs: &[u64]) -> u64 {
        match self {
            Self::Binary(operator, scalar) => binary(operator, scalar, inputs[0], inputs[1]),
            Self::Convert { source, target, how } => convert(source, target, how, inputs[0]),
            Self::Splice { source, target, right_shift, left_shift } => {
                let piece_type = Scalar::integer(source.size().min(target.size()), false);
                let piece = wrapped(piece_type, inputs[1] >> right_shift);
                wrapped(target, inputs[0] | (piece << left_shift))
            }
            Self::Builtin { builtin, scalar, component } => builtin.evaluate(scalar, component.into(), inputs),
            Self::Offset { index } => offset(inputs[0], index, inputs[1], inputs[2] as i32),
        }
    }

    /// Whether it is `?:`, whose third input picks one of the other two.
    pub fn is_pick(self) -> bool {
        matches!(self, Self::Builtin { builtin, .. } if std::ptr::eq(builtin, &PICK))
    }

    /// `widths` are those of the result and of the last input.
    pub fn routine(self, [result, last_input]: [Width; 2]) -> Option<Routine> {
        match self {
            // Only a comparison of vectors gives 64 bits.
            Self::Binary(operator, _) if operator.gives_truth() && result == Width::Long => None,
            Self::Binary(operator, scalar) => binary_routine(operator, scalar),
            Self::Convert { source, target, how } if how == Conversion::default() => conversion_routine(source, target),
            Self::Offset { index } => offset_routine(index),
            _ if self.is_pick() => pick_routine(result, last_input),
            Self::Builtin { builtin, scalar, .. } => builtin_routine(builtin, scalar),
            Self::Convert { .. } | Self::Splice { .. } => None,
        }
    }
}

#[inline(always)]
fn offset(pointer: u64, index_type: Scalar, index: u64, stride: i32) -> u64 {
    // A further index is outside any object, whatever its stride.
    const FAR: i64 = 1 << 60;
    let index = wrapped(index_type, index) as i64;
    let stride = i64::from(stride);
    if index_type.size() < 8 || i32::try_from(index).is_ok() {
        return pointer::moved(pointer, index * stride);
    }
    pointer::moved(pointer, index.saturating_mul(stride).clamp(-FAR, FAR))
}

#[inline(always)]
fn inputs_of<const N: usize>(operands: &Operands) -> [Register; N] {
    std::array::from_fn(|index| operands.inputs[index])
}

/// Makes a routine of a formula on numbers as `arithmetic` holds them. `$map` is a method of `Registers`.
macro_rules! routine {
    ($map:ident, $scalar:expr, $from:ty => $to:ty, |$($input:ident),*| $formula:expr) => {
        |registers: &mut Registers, operands: &Operands, busy: &Busy| {
            registers.$map::<$from, $to, _>(operands.to, inputs_of(operands), busy, |[$($input),*]| {
                $(let $input = wrapped($scalar, $input.into());)*
                Bits::cut($formula)
            });
            true
        }
    };
}

/// Returns the routine of the first row that has this operator and type. A routine takes the first type of its row.
macro_rules! return_if_listed {
    ($given:expr, $($scalar:ident $(| $alike:ident)?, $from:ty => $to:ty: $operators:tt;)*) => {
        $(if matches!($given.1, Scalar::$scalar $(| Scalar::$alike)?) {
            return_if_listed!(@row $given.0, $scalar, $from => $to, $operators);
        })*
    };
    (@row $given:expr, $scalar:ident, $from:ty => $to:ty, [$($operator:ident)*]) => {
        $(if $given == Binary::$operator {
            return Some(routine!(map, Scalar::$scalar, $from => $to, |a, b| {
                binary(Binary::$operator, Scalar::$scalar, a, b)
            }));
        })*
    };
}

fn binary_routine(operator: Binary, scalar: Scalar) -> Option<Routine> {
    use Binary::{Divide, Remainder, ShiftLeftOut, ShiftRightOut};
    return_if_listed! {
        (operator, scalar),
        UInt | Int, u32 => u32: [Add Subtract Multiply ShiftLeft BitAnd BitXor BitOr Equal NotEqual And Or];
        UInt, u32 => u32: [ShiftRight Less Greater LessOrEqual GreaterOrEqual];
        Int, u32 => u32: [ShiftRight Less Greater LessOrEqual GreaterOrEqual];
        Float, u32 => u32: [Add Subtract Multiply Divide Less Greater LessOrEqual GreaterOrEqual Equal NotEqual];
        ULong | Long, u64 => u64: [Add Subtract Multiply ShiftLeft BitAnd BitXor BitOr];
        ULong, u64 => u64: [ShiftRight];
        ULong, u64 => u32: [Less GreaterOrEqual];
        Long, u64 => u32: [Less GreaterOrEqual];
        Double, u64 => u64: [Add Subtract Multiply Divide];
        Double, u64 => u32: [Less Greater LessOrEqual];
    }
    match (operator, scalar) {
        (Divide, Scalar::Int) => Some(division::<true, false>),
        (Divide, Scalar::UInt) => Some(division::<false, false>),
        (Remainder, Scalar::Int) => Some(division::<true, true>),
        (Remainder, Scalar::UInt) => Some(division::<false, true>),
        (ShiftLeftOut, Scalar::Int | Scalar::UInt) => Some(shift::<false, true>),
        (ShiftRightOut, Scalar::Int) => Some(shift::<true, false>),
        (ShiftRightOut, Scalar::UInt) => Some(shift::<false, false>),
        _ => None,
    }
}

fn division<const IS_SIGNED: bool, const IS_REMAINDER: bool>(
    registers: &mut Registers,
    operands: &Operands,
    busy: &Busy,
) -> bool {
    let scalar = if IS_SIGNED { Scalar::Int } else { Scalar::UInt };
    let operator = if IS_REMAINDER { Binary::Remainder } else { Binary::Divide };
    let [dividend, divisor] = inputs_of(operands);
    // Most divisors are one power of two for all lanes. SIMD has no division of integers, but it has shifts.
    let power = registers.row::<u32>(divisor)[busy.first];
    if power as i32 > 0 && power.is_power_of_two() && registers.lanes_holding(divisor, busy, power.into()) == busy.mask
    {
        registers.map(operands.to, [dividend], busy, |[a]: [u32; 1]| {
            // A negative quotient is rounded up, towards 0.
            let rounded = if IS_SIGNED && (a as i32) < 0 { a.wrapping_add(power - 1) } else { a };
            match (IS_REMAINDER, IS_SIGNED) {
                (true, _) => a.wrapping_sub(rounded & !(power - 1)),
                (false, true) => (rounded as i32 >> power.ilog2()) as u32,
                (false, false) => rounded >> power.ilog2(),
            }
        });
        return true;
    }
    let routine = routine!(map_each, scalar, u32 => u32, |a, b| binary(operator, scalar, a, b));
    registers.lanes_holding(divisor, busy, 0).is_empty() && routine(registers, operands, busy)
}

fn shift<const IS_SIGNED: bool, const IS_LEFT: bool>(
    registers: &mut Registers,
    operands: &Operands,
    busy: &Busy,
) -> bool {
    let scalar = if IS_SIGNED { Scalar::Int } else { Scalar::UInt };
    let operator = if IS_LEFT { Binary::ShiftLeft } else { Binary::ShiftRight };
    let routine = routine!(map_each, scalar, u32 => u32, |a, b| binary(operator, scalar, a, b));
    let too_far = registers.lanes_where(operands.inputs[1], busy, |count: u32| count >= u32::BITS);
    too_far.is_empty() && routine(registers, operands, busy)
}

/// From a float or a double, which `From` holds, to an integer of at most 32 bits.
#[inline(always)]
fn truncation<From: Bits>(registers: &mut Registers, operands: &Operands, busy: &Busy, target: Scalar) -> bool {
    let source = if size_of::<From>() == 4 { Scalar::Float } else { Scalar::Double };
    let how = Conversion::default();
    let routine = routine!(map_each, source, From => u32, |bits| convert(source, target, how, bits));
    let values = registers.row::<From>(operands.inputs[0]);
    let fits = busy.mask.into_iter().all(|lane| !overflows(source, target, how, values[lane].into()));
    fits && routine(registers, operands, busy)
}

fn conversion_routine(source: Scalar, target: Scalar) -> Option<Routine> {
    use Scalar::{Bool, Char, Double, Float, Int, Long, Short, UChar, UInt, ULong, UShort};
    macro_rules! conversion {
        ($map:ident, $source:ident => $target:ident, $from:ty => $to:ty) => {
            routine!($map, $source, $from => $to, |bits| convert($source, $target, Conversion::default(), bits))
        };
    }
    // A register holds a char or a short as the int that it equals.
    let source = if matches!(source, Bool | Char | UChar | Short | UShort) { Int } else { source };
    Some(match (source, target) {
        (Int | UInt, Int | UInt) => conversion!(map, UInt => UInt, u32 => u32),
        (Int | UInt, Bool) => conversion!(map, UInt => Bool, u32 => u32),
        (Int | UInt, UChar) => conversion!(map, UInt => UChar, u32 => u32),
        (Int, Long | ULong) => conversion!(map, Int => Long, u32 => u64),
        (UInt, Long | ULong) => conversion!(map, UInt => Long, u32 => u64),
        (Long | ULong, Int | UInt) => conversion!(map, ULong => UInt, u64 => u32),
        (Int, Float) => conversion!(map, Int => Float, u32 => u32),
        (UInt, Float) => conversion!(map_each, UInt => Float, u32 => u32),
        (Int, Double) => conversion!(map, Int => Double, u32 => u64),
        (Float, Double) => conversion!(map, Float => Double, u32 => u64),
        (Double, Float) => conversion!(map, Double => Float, u64 => u32),
        (Float, Int) => |registers, operands, busy| truncation::<u32>(registers, operands, busy, Int),
        (Float, UChar) => |registers, operands, busy| truncation::<u32>(registers, operands, busy, UChar),
        (Double, Int) => |registers, operands, busy| truncation::<u64>(registers, operands, busy, Int),
        _ => return None,
    })
}

fn offset_routine(index: Scalar) -> Option<Routine> {
    #[inline(always)]
    fn offsets<Index: Bits>(registers: &mut Registers, operands: &Operands, busy: &Busy, index_type: Scalar) -> bool {
        let [pointer, index, stride] = inputs_of(operands);
        let stride = registers.row::<u32>(stride)[0] as i32;
        if busy.count == 1 {
            let moved = offset(
                registers.row(pointer)[busy.first],
                index_type,
                registers.row::<Index>(index)[busy.first].into(),
                stride,
            );
            registers.row_mut(operands.to)[busy.first] = moved;
            return true;
        }
        let indices = *registers.row::<Index>(index);
        let mut pointers = *registers.row::<u64>(pointer);
        let mut too_far = u64::from(stride.unsigned_abs() > MAX_PLAIN_STRIDE);
        busy.mask.visit(|lane| {
            let index = wrapped(index_type, indices[lane].into());
            // A long takes part as the int that it must equal.
            let word = if size_of::<Index>() == 8 { index as i32 as u64 } else { index };
            pointers[lane] = pointers[lane].wrapping_add_signed(word as i64 * i64::from(stride));
            too_far |= pointer::farness(pointers[lane]) | (word ^ index);
        });
        if too_far == 0 {
            registers.set_lanes(operands.to, &pointers, busy.mask);
        }
        too_far == 0
    }
    Some(match index {
        Scalar::Long | Scalar::ULong => {
            |registers, operands, busy| offsets::<u64>(registers, operands, busy, Scalar::Long)
        }
        Scalar::UInt => |registers, operands, busy| offsets::<u32>(registers, operands, busy, Scalar::UInt),
        _ => |registers, operands, busy| offsets::<u32>(registers, operands, busy, Scalar::Int),
    })
}

fn pick_routine(values: Width, condition: Width) -> Option<Routine> {
    if values == Width::Long || condition == Width::Long {
        return None;
    }
    Some(routine!(map, Scalar::UInt, u32 => u32, |no, yes, condition| if condition != 0 { yes } else { no }))
}

fn builtin_routine(builtin: &Builtin, scalar: Scalar) -> Option<Routine> {
    use Scalar::{Double, Float, Int, UInt};
    macro_rules! on_floats {
        ($map:ident, $scalar:ident, $bits:ty, $formula:ident, $($input:ident),*) => {
            routine!($map, $scalar, $bits => $bits, |$($input),*| {
                from_result($scalar, builtins::$formula(&[$(real($scalar, $input)),*]))
            })
        };
    }
    Some(match (builtin.name, scalar) {
        ("min", Int) => routine!(map, Int, u32 => u32, |a, b| (a as i32).min(b as i32) as u64),
        ("max", Int) => routine!(map, Int, u32 => u32, |a, b| (a as i32).max(b as i32) as u64),
        ("clamp", Int) => routine!(map, Int, u32 => u32, |a, b, c| (a as i32).max(b as i32).min(c as i32) as u64),
        ("min", UInt) => routine!(map, UInt, u32 => u32, |a, b| a.min(b)),
        ("fabs", Float) => on_floats!(map, Float, u32, fabs, a),
        ("sqrt", Float) => on_floats!(map, Float, u32, sqrt, a),
        ("sqrt", Double) => on_floats!(map, Double, u64, sqrt, a),
        ("rsqrt", Float) => on_floats!(map, Float, u32, rsqrt, a),
        ("fma", Double) => on_floats!(map_each, Double, u64, fma, a, b, c),
        ("mad", Float) => on_floats!(map, Float, u32, mad, a, b, c),
        _ => return None,
    })
}
