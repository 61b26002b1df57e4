//! WGSL's spelling of types and literals. Bools, chars and shorts are held in 32 bits.

use ndrange_text::joined;

use super::code::Code;
use super::library::Library;
use crate::types::Scalar;

/// Every scalar that a shader holds has this size.
pub const WORD_BYTES: u32 = 4;
pub const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// A larger unsigned number is most likely a pattern of bits, and reads better in hexadecimal.
const MAX_DECIMAL: u64 = 0xff_ffff;
/// The shortest digits of the largest floats lie just beyond a float's range, so those are written as bits.
const DECIMAL_FLOAT_LIMIT: f32 = 1e38;

/// Any letter will do for a lane beyond the fourth, since its vector is refused.
pub fn lane_letter(lane: u8) -> &'static str {
    LANES[usize::from(lane) % LANES.len()]
}

pub fn scalar_type(scalar: Scalar) -> &'static str {
    if scalar.is_float() {
        "f32"
    } else if scalar.is_signed() {
        "i32"
    } else {
        "u32"
    }
}

/// `f32`, `vec4f`.
pub fn number_type(scalar: Scalar, lanes: u8) -> String {
    if lanes == 1 { scalar_type(scalar).into() } else { format!("vec{lanes}{}", &scalar_type(scalar)[..1]) }
}

pub fn literal(library: &Library, scalar: Scalar, lanes: &[u64]) -> Code {
    let of_lane = |bits: &u64| scalar_literal(library, scalar, *bits);
    let ty = number_type(scalar, lanes.len() as u8);
    match lanes {
        [bits] => of_lane(bits),
        [first, rest @ ..] if rest.iter().all(|bits| bits == first) => Code::call(ty, of_lane(first)),
        _ => Code::call(ty, joined(lanes.iter().map(of_lane), ", ")),
    }
}

fn scalar_literal(library: &Library, scalar: Scalar, bits: u64) -> Code {
    let word = bits as u32;
    if scalar.is_signed() {
        return Code::Integer((word as i32).into());
    }
    if !scalar.is_float() {
        return Code::Primary(if bits > MAX_DECIMAL { format!("{word:#x}u") } else { format!("{word}u") });
    }
    let value = f32::from_bits(word);
    let has_digits = bits == 0 || (value.is_normal() && value.abs() < DECIMAL_FLOAT_LIMIT);
    if !has_digits {
        return Code::call(library.include("from_bits"), format!("{word:#x}u"));
    }
    let magnitude = Code::Primary(format!("{:?}f", value.abs()));
    if value < 0.0 { Code::unary('-', &magnitude) } else { magnitude }
}

/// The same bits as another 32-bit type.
pub fn recast(code: Code, from: Scalar, to: Scalar, lanes: u8) -> Code {
    if scalar_type(from) == scalar_type(to) {
        return code;
    }
    let ty = number_type(to, lanes);
    if from.is_float() || to.is_float() { Code::call(format!("bitcast<{ty}>"), code) } else { Code::call(ty, code) }
}

/// Cuts a scalar down to the width of its type.
pub fn narrowed(library: &Library, code: Code, scalar: Scalar) -> Code {
    if scalar.size() >= WORD_BYTES {
        code
    } else if scalar.is_signed() {
        Code::call(library.include(&format!("cl_to_{}", scalar.name())), code)
    } else {
        let modulus = 1 << (8 * scalar.size());
        code.binary("%", &Code::Primary(format!("{modulus}u")))
    }
}
