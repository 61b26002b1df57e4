//! WGSL's spelling of types and literals. Bools, chars and shorts are held in 32 bits.

use ndrange_text::joined;

use crate::types::Scalar;

pub const LANES: [&str; 4] = ["x", "y", "z", "w"];

pub fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        _ if scalar.is_float() => "f32",
        _ if scalar.is_signed() => "i32",
        _ => "u32",
    }
}

pub fn number_type(scalar: Scalar, lanes: u8) -> String {
    if lanes == 1 { scalar_type(scalar).into() } else { format!("vec{lanes}{}", &scalar_type(scalar)[..1]) }
}

pub fn literal(scalar: Scalar, lanes: &[u64]) -> String {
    let one = |&bits: &u64| match f32::from_bits(bits as u32) {
        _ if scalar.is_signed() => (bits as i32).to_string(),
        _ if !scalar.is_float() && bits > 0xff_ffff => format!("{:#x}u", bits as u32),
        _ if !scalar.is_float() => format!("{bits}u"),
        // The shortest digits of the largest floats lie just beyond the range.
        real if bits == 0 || (real.is_normal() && real.abs() < 1e38) => format!("{real:?}f"),
        _ => format!("from_bits({:#x}u)", bits as u32),
    };
    let ty = number_type(scalar, lanes.len() as u8);
    match lanes {
        [bits] => one(bits),
        [first, rest @ ..] if rest.iter().all(|bits| bits == first) => format!("{ty}({})", one(first)),
        _ => format!("{ty}({})", joined(lanes.iter().map(one), ", ")),
    }
}

/// In brackets, unless it binds more tightly than any operator.
pub fn operand(code: &str) -> String {
    let mut depth = 0;
    let is_loose = code.as_bytes().iter().any(|&letter| {
        depth += i32::from(matches!(letter, b'(' | b'[')) - i32::from(matches!(letter, b')' | b']'));
        depth == 0 && letter == b' '
    });
    if is_loose || code.starts_with(['-', '!']) { format!("({code})") } else { code.into() }
}

/// The same bits as another 32-bit type.
pub fn recast(code: String, from: Scalar, to: Scalar, lanes: u8) -> String {
    match (from.is_float() || to.is_float(), number_type(to, lanes)) {
        _ if scalar_type(from) == scalar_type(to) => code,
        (true, ty) => format!("bitcast<{ty}>({code})"),
        (false, ty) => format!("{ty}({code})"),
    }
}

/// Cuts a scalar down to the width of its type.
pub fn narrowed(code: String, scalar: Scalar) -> String {
    match 8 * scalar.size() {
        32.. => code,
        _ if scalar.is_signed() => format!("cl_to_{}({code})", scalar.name()),
        bits => format!("{} % {}u", operand(&code), 1 << bits),
    }
}

/// `base + count`, for indices.
pub fn plus(base: &str, count: i64) -> String {
    match base.parse::<i64>() {
        Ok(base) => (base + count).clamp(-0x4000_0000, 0x4000_0000).to_string(),
        _ if count == 0 => base.into(),
        _ => format!("{} {} {}", operand(base), if count < 0 { '-' } else { '+' }, count.abs()),
    }
}
