//! OpenCL's scalar arithmetic, shared by constant folding and the simulator.
//!
//! A value is 64 bits: an integer extended by its sign or with zeros, or a float's own bits.

pub use ndrange_values::wrapped;
use serde::{Deserialize, Serialize};

use crate::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Binary {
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
}

/// In the order of `Binary`, each with its binding power.
const OPERATORS: [(Binary, &str, u8); 18] = [
    (Binary::Multiply, "*", 10),
    (Binary::Divide, "/", 10),
    (Binary::Remainder, "%", 10),
    (Binary::Add, "+", 9),
    (Binary::Subtract, "-", 9),
    (Binary::ShiftLeft, "<<", 8),
    (Binary::ShiftRight, ">>", 8),
    (Binary::BitAnd, "&", 5),
    (Binary::BitXor, "^", 4),
    (Binary::BitOr, "|", 3),
    (Binary::Less, "<", 7),
    (Binary::Greater, ">", 7),
    (Binary::LessOrEqual, "<=", 7),
    (Binary::GreaterOrEqual, ">=", 7),
    (Binary::Equal, "==", 6),
    (Binary::NotEqual, "!=", 6),
    (Binary::And, "&&", 2),
    (Binary::Or, "||", 1),
];

impl Binary {
    /// The operator and its binding power.
    pub fn spelled(text: &str) -> Option<(Self, u8)> {
        OPERATORS.iter().find(|(_, symbol, _)| *symbol == text).map(|&(operator, _, power)| (operator, power))
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    pub fn gives_truth(self) -> bool {
        self as u8 >= Self::Less as u8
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Conversion {
    pub saturate: bool,
    pub rounding: Rounding,
}

#[inline(always)]
pub fn real(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
        Scalar::Half => half::f16::from_bits(bits as u16).into(),
        _ => whole(scalar, bits) as f64,
    }
}

#[inline(always)]
pub fn from_real(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::Float => (value as f32).to_bits().into(),
        Scalar::Half => half::f16::from_f64(value).to_bits().into(),
        _ => value.to_bits(),
    }
}

pub fn whole(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { (bits as i64).into() } else { bits.into() }
}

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
            Add => from_real(scalar, a + b),
            Subtract => from_real(scalar, a - b),
            Multiply => from_real(scalar, a * b),
            Divide => from_real(scalar, a / b),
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
        ShiftLeft => left << count(),
        ShiftRight if unsigned => left >> count(),
        ShiftRight => (a >> count()) as u64,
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

/// A float beyond an integer's range saturates; OpenCL leaves that to the device.
pub fn convert(from: Scalar, to: Scalar, Conversion { saturate, rounding }: Conversion, bits: u64) -> u64 {
    let value = || real(from, bits);
    match (from.is_float(), to.is_float()) {
        _ if to == Scalar::Bool => (value() != 0.0).into(),
        (false, false) if saturate => saturated(to, whole(from, bits)) as u64,
        (false, false) => wrapped(to, bits),
        (true, false) => {
            let rounded = match rounding {
                Rounding::Usual | Rounding::Zero => value(),
                Rounding::Nearest => value().round_ties_even(),
                Rounding::Up => value().ceil(),
                Rounding::Down => value().floor(),
            };
            saturated(to, rounded as i128) as u64
        }
        (from_float, true) => {
            let nearest = match (from_float, to) {
                (false, Scalar::Float) if from.size() == 8 => (whole(from, bits) as f32).to_bits().into(),
                _ => from_real(to, value()),
            };
            if matches!(rounding, Rounding::Usual | Rounding::Nearest) {
                return nearest;
            }
            let result = real(to, nearest);
            let exact = whole(from, bits);
            let (above, below) = if from_float {
                (result > value(), result < value())
            } else {
                (result as i128 > exact, (result as i128) < exact)
            };
            let (too_far, too_near) = if value() < 0.0 { (below, above) } else { (above, below) };
            // A float's bits count up with its magnitude.
            match rounding != Rounding::Zero && (rounding == Rounding::Up) != (value() < 0.0) {
                true => nearest + u64::from(too_near),
                false => nearest - u64::from(too_far),
            }
        }
    }
}
