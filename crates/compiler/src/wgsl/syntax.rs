//! WGSL's spelling of types and literals. Bools, chars and shorts are held in 32 bits.

use ndrange_text::joined;

use super::code::Code;
use super::library::Library;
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

pub fn literal(library: &Library, scalar: Scalar, lanes: &[u64]) -> Code {
    let one = |&bits: &u64| match f32::from_bits(bits as u32) {
        _ if scalar.is_signed() => Code::Integer((bits as i32).into()),
        _ if !scalar.is_float() && bits > 0xff_ffff => Code::Primary(format!("{:#x}u", bits as u32)),
        _ if !scalar.is_float() => Code::Primary(format!("{bits}u")),
        // The shortest digits of the largest floats lie just beyond the range.
        real if bits == 0 || (real.is_normal() && real.abs() < 1e38) => {
            let magnitude = Code::Primary(format!("{:?}f", real.abs()));
            if real < 0.0 { Code::unary('-', &magnitude) } else { magnitude }
        }
        _ => Code::call(library.take("from_bits"), format!("{:#x}u", bits as u32)),
    };
    let ty = number_type(scalar, lanes.len() as u8);
    match lanes {
        [bits] => one(bits),
        [first, rest @ ..] if rest.iter().all(|bits| bits == first) => Code::call(ty, one(first)),
        _ => Code::call(ty, joined(lanes.iter().map(one), ", ")),
    }
}

/// The same bits as another 32-bit type.
pub fn recast(code: Code, from: Scalar, to: Scalar, lanes: u8) -> Code {
    match (from.is_float() || to.is_float(), number_type(to, lanes)) {
        _ if scalar_type(from) == scalar_type(to) => code,
        (true, ty) => Code::call(format!("bitcast<{ty}>"), code),
        (false, ty) => Code::call(ty, code),
    }
}

/// Cuts a scalar down to the width of its type.
pub fn narrowed(library: &Library, code: Code, scalar: Scalar) -> Code {
    match 8 * scalar.size() {
        32.. => code,
        _ if scalar.is_signed() => Code::call(library.take(&format!("cl_to_{}", scalar.name())), code),
        bits => code.binary("%", &Code::Primary(format!("{}u", 1 << bits))),
    }
}
