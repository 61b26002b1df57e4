//! The numbers in `args`.

use ndrange_compiler::arithmetic::{Conversion, convert, saturated};
use ndrange_experiment::number_text;
use ndrange_launch::evaluate;
use ndrange_text::quoted;
use ndrange_values::Scalar;
use serde_json::Value;

/// The bits of `value`, a number or arithmetic, as a `scalar`. The error continues a sentence about the argument.
pub fn number(scalar: Scalar, value: &Value) -> Result<u64, String> {
    let text = number_text(value);
    let text = text.trim();
    let read = if scalar.is_float() { float_bits } else { integer_bits };
    let bits = read(scalar, text).or_else(|| read(scalar, &evaluate(text).ok()?.to_string()));
    bits.ok_or_else(|| format!("cannot hold {}", quoted(text)))
}

fn float_bits(scalar: Scalar, text: &str) -> Option<u64> {
    let real: f64 = text.parse().ok()?;
    Some(convert(Scalar::Double, scalar, Conversion::default(), real.to_bits()))
}

/// The number must fit exactly, but may be written as `2.0` or `1e3`.
fn integer_bits(scalar: Scalar, text: &str) -> Option<u64> {
    let integer = match (text.parse::<i128>(), text.parse::<f64>()) {
        (Ok(integer), _) => integer,
        (_, Ok(real)) if real.fract() == 0.0 => real as i128,
        _ => return None,
    };
    (saturated(scalar, integer) == integer).then_some(integer as u64)
}
