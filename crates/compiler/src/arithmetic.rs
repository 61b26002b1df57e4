//! OpenCL's scalar arithmetic, shared by constant folding and the simulator.
//!
//! A value is 64 bits: an integer extended by its sign or with zeros, or a float's own bits.

pub use ndrange_values::wrapped;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    /// A shift uses only as many bits of its count as the type's width needs.
    ShiftLeft,
    ShiftRight,
    /// These use all of their count, so they can shift every bit out.
    ShiftLeftOut,
    ShiftRightOut,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

const OPERATORS: [Binary; 18] = {
    use Binary::*;
    [
        Multiply,
        Divide,
        Remainder,
        Add,
        Subtract,
        ShiftLeft,
        ShiftRight,
        BitAnd,
        BitXor,
        BitOr,
        Less,
        Greater,
        LessOrEqual,
        GreaterOrEqual,
        Equal,
        NotEqual,
        And,
        Or,
    ]
};

impl Binary {
    /// The operator and its binding power.
    pub fn spelled(text: &str) -> Option<(Self, u8)> {
        let operator = OPERATORS.into_iter().find(|operator| operator.symbol() == text)?;
        Some((operator, operator.binding_power()))
    }

    /// C's precedence. An operator with more power is applied first.
    fn binding_power(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder => 10,
            Self::Add | Self::Subtract => 9,
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftLeftOut | Self::ShiftRightOut => 8,
            Self::Less | Self::Greater | Self::LessOrEqual | Self::GreaterOrEqual => 7,
            Self::Equal | Self::NotEqual => 6,
            Self::BitAnd => 5,
            Self::BitXor => 4,
            Self::BitOr => 3,
            Self::And => 2,
            Self::Or => 1,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::ShiftLeft | Self::ShiftLeftOut => "<<",
            Self::ShiftRight | Self::ShiftRightOut => ">>",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::Less => "<",
            Self::Greater => ">",
            Self::LessOrEqual => "<=",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }

    /// Whether its result is true or false, rather than a number of its operands' type.
    pub fn gives_truth(self) -> bool {
        use Binary::*;
        matches!(self, Less | Greater | LessOrEqual | GreaterOrEqual | Equal | NotEqual | And | Or)
    }

    /// Whether it is a shift that uses all of its count, and this count leaves none of the value's bits.
    #[inline(always)]
    pub fn shifts_all_out(self, scalar: Scalar, count: u64) -> bool {
        matches!(self, Self::ShiftLeftOut | Self::ShiftRightOut) && count >= u64::from(8 * scalar.size())
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Rounding {
    /// Towards zero into an integer, to the nearest into a float.
    #[default]
    Usual,
    Nearest,
    Zero,
    Up,
    Down,
}

impl Rounding {
    /// A function's name without a suffix such as `_rtz`, and the rounding that the suffix asks for.
    pub(crate) fn split_suffix(name: &str) -> (&str, Self) {
        for (suffix, rounding) in
            [("_rte", Self::Nearest), ("_rtz", Self::Zero), ("_rtp", Self::Up), ("_rtn", Self::Down)]
        {
            if let Some(stem) = name.strip_suffix(suffix) {
                return (stem, rounding);
            }
        }
        (name, Self::Usual)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Conversion {
    pub saturate: bool,
    pub rounding: Rounding,
}

/// The value of any scalar, as a double.
#[inline(always)]
pub fn real(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
        Scalar::Half => half::f16::from_bits(bits as u16).into(),
        Scalar::ULong => bits as f64,
        _ => bits as i64 as f64,
    }
}

/// The bits of the nearest float of this type.
#[inline(always)]
pub fn from_real(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::Float => (value as f32).to_bits().into(),
        Scalar::Half => half::f16::from_f64(value).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// As `from_real`, for what an operation has worked out. Processors give different NaNs, so a double's is a card's.
#[inline(always)]
pub fn from_result(scalar: Scalar, value: f64) -> u64 {
    const NOT_A_NUMBER: u64 = 0xfff8 << 48;
    if scalar == Scalar::Double && value.is_nan() { NOT_A_NUMBER } else { from_real(scalar, value) }
}

/// The value of an integer.
pub fn whole(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { (bits as i64).into() } else { bits.into() }
}

/// The nearest value that an integer of this type can hold.
#[inline(always)]
pub fn saturated(scalar: Scalar, value: i128) -> i128 {
    let bits = 8 * scalar.size() - u32::from(scalar.is_signed());
    value.clamp(if scalar.is_signed() { -1 << bits } else { 0 }, (1 << bits) - 1)
}

/// Integer division by zero gives 0; OpenCL leaves the value open.
#[inline(always)]
pub fn binary(operator: Binary, scalar: Scalar, left: u64, right: u64) -> u64 {
    use Binary::*;
    if scalar.is_float() {
        // A double has enough digits that rounding twice gives the float's own result.
        let a = real(scalar, left);
        let b = real(scalar, right);
        return match operator {
            Add => from_result(scalar, a + b),
            Subtract => from_result(scalar, a - b),
            Multiply => from_result(scalar, a * b),
            Divide => from_result(scalar, a / b),
            Less => (a < b).into(),
            Greater => (a > b).into(),
            LessOrEqual => (a <= b).into(),
            GreaterOrEqual => (a >= b).into(),
            Equal => (a == b).into(),
            NotEqual => (a != b).into(),
            And => (a != 0.0 && b != 0.0).into(),
            _ => (a != 0.0 || b != 0.0).into(),
        };
    }
    // Only a ulong does not fit an i64.
    let unsigned = scalar == Scalar::ULong;
    let a = left as i64;
    let b = right as i64;
    let less = |x: u64, y: u64| if unsigned { x < y } else { (x as i64) < y as i64 };
    let count = || right as u32 & (8 * scalar.size() - 1);
    let value = match operator {
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        Multiply => left.wrapping_mul(right),
        Divide | Remainder if right == 0 => 0,
        Divide if unsigned => left / right,
        Divide => a.wrapping_div(b) as u64,
        Remainder if unsigned => left % right,
        Remainder => a.wrapping_rem(b) as u64,
        ShiftRightOut if scalar.is_signed() && operator.shifts_all_out(scalar, right) => (a >> 63) as u64,
        ShiftLeftOut | ShiftRightOut if operator.shifts_all_out(scalar, right) => 0,
        ShiftLeft | ShiftLeftOut => left << count(),
        ShiftRight | ShiftRightOut if unsigned => left >> count(),
        ShiftRight | ShiftRightOut => (a >> count()) as u64,
        BitAnd => left & right,
        BitXor => left ^ right,
        BitOr => left | right,
        Less => less(left, right).into(),
        Greater => less(right, left).into(),
        LessOrEqual => (!less(right, left)).into(),
        GreaterOrEqual => (!less(left, right)).into(),
        Equal => (left == right).into(),
        NotEqual => (left != right).into(),
        And => (left != 0 && right != 0).into(),
        Or => (left != 0 || right != 0).into(),
    };
    wrapped(scalar, value)
}

/// Whether it is a conversion of a float that the integer type cannot hold. C leaves its result undefined.
#[inline(always)]
pub fn overflows(from: Scalar, to: Scalar, how: Conversion, bits: u64) -> bool {
    if !from.is_float() || to.is_float() || to == Scalar::Bool || how.saturate {
        return false;
    }
    let value = rounded(real(from, bits), how.rounding);
    let least = saturated(to, i128::MIN) as f64;
    let end = (saturated(to, i128::MAX) + 1) as f64;
    // Beside the least long there is no double that is less by under 1.
    !(value < end && (value > least - 1.0 || value == least))
}

/// It leaves rounding towards zero to the cast that follows.
#[inline(always)]
fn rounded(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Usual | Rounding::Zero => value,
        Rounding::Nearest => value.round_ties_even(),
        Rounding::Up => value.ceil(),
        Rounding::Down => value.floor(),
    }
}

/// Where it `overflows`, it does as a card does: it takes the nearest value of 32 or 64 bits, and cuts that down.
#[inline(always)]
pub fn convert(from: Scalar, to: Scalar, Conversion { saturate, rounding }: Conversion, bits: u64) -> u64 {
    if to == Scalar::Bool {
        if from.is_float() { (real(from, bits) != 0.0).into() } else { (bits != 0).into() }
    } else if to.is_float() && rounding == Rounding::Usual && (from.is_float() || from.size() < 8) {
        from_real(to, real(from, bits))
    } else if to.is_float() {
        to_float(from, to, rounding, bits)
    } else if from.is_float() {
        let value = rounded(real(from, bits), rounding);
        let nearest = match (to.size(), to.is_signed()) {
            (8, true) => value as i64 as u64,
            (8, false) => value as u64,
            (_, true) => value as i32 as u64,
            (_, false) => (value as u32).into(),
        };
        if saturate { saturated(to, whole(to, nearest)) as u64 } else { wrapped(to, nearest) }
    } else if saturate {
        saturated(to, whole(from, bits)) as u64
    } else {
        wrapped(to, bits)
    }
}

/// Takes the nearest float, and moves to its neighbour if it lies on the wrong side for this rounding.
fn to_float(from: Scalar, to: Scalar, rounding: Rounding, bits: u64) -> u64 {
    // By way of a double, a 64-bit integer would be rounded twice.
    let nearest = if !from.is_float() && from.size() == 8 && to == Scalar::Float {
        (whole(from, bits) as f32).to_bits().into()
    } else {
        from_real(to, real(from, bits))
    };
    let away_from_zero = match rounding {
        Rounding::Usual | Rounding::Nearest => return nearest,
        Rounding::Zero => false,
        Rounding::Up | Rounding::Down => (rounding == Rounding::Up) != (real(from, bits) < 0.0),
    };
    let magnitude = real(to, nearest).abs();
    let against_exact = if from.is_float() {
        magnitude.partial_cmp(&real(from, bits).abs())
    } else {
        Some((magnitude as i128).cmp(&whole(from, bits).abs()))
    };
    // A float's bits count up with its magnitude.
    match against_exact {
        Some(Ordering::Less) if away_from_zero => nearest + 1,
        Some(Ordering::Greater) if !away_from_zero => nearest - 1,
        _ => nearest,
    }
}
