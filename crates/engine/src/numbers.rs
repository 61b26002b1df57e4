//! The numbers in `args`.

use ndrange_compiler::arithmetic::{Conversion, convert, saturated};
use ndrange_text::quoted;
use ndrange_values::Scalar;
use serde_json::Value;

/// Strings carry what JSON cannot: 64-bit integers, NaN and infinity.
pub fn number(scalar: Scalar, value: &Value) -> Result<u64, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
    let real = text.parse::<f64>().ok();
    let bits = if scalar.is_float() {
        real.map(|real| convert(Scalar::Double, scalar, Conversion::default(), real.to_bits()))
    } else {
        let whole = text.parse::<i128>().ok().or(real.filter(|real| real.fract() == 0.0).map(|real| real as i128));
        whole.filter(|&whole| saturated(scalar, whole) == whole).map(|whole| whole as u64)
    };
    bits.ok_or_else(|| format!("cannot hold {}", quoted(&text)))
}
