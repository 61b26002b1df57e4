//! Reads the value of a literal from its spelling, for `#if` and for the lowering alike.

use crate::types::Scalar;

pub struct IntegerLiteral {
    pub value: u64,
    pub is_decimal: bool,
    /// Such as `ul`, in lower case.
    pub suffix: String,
}

pub fn integer(text: &str) -> Option<IntegerLiteral> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (body, radix) = match digits.split_at_checked(2) {
        Some(("0x", body)) => (body, 16),
        Some(("0b", body)) => (body, 2),
        _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let value = u64::from_str_radix(body, radix).ok()?;
    Some(IntegerLiteral { value, is_decimal: radix == 10, suffix: text[digits.len()..].into() })
}

/// The value of a float such as `1.5e3`, which must be in lower case and have no suffix.
pub fn decimal_float(text: &str, scalar: Scalar) -> Option<f64> {
    if !text.contains(['.', 'e']) {
        return None;
    }
    // By way of a double, a float would be rounded twice.
    if scalar == Scalar::Float { text.parse::<f32>().ok().map(f64::from) } else { text.parse().ok() }
}

/// The value of a float such as `0x1.8p3`, which must be in lower case and have no suffix.
pub fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent: i32 = exponent.parse().ok()?;
    // Each digit after the point stands for four bits.
    Some(libm::ldexp(mantissa as f64, exponent.saturating_sub(4 * fraction.len() as i32)))
}

/// The bytes between the quotes of a string or character literal.
pub fn unescaped(literal: &str) -> Vec<u8> {
    let mut rest = &literal.as_bytes()[1..literal.len() - 1];
    let mut bytes = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        bytes.push(if byte == b'\\' { take_escape(&mut rest) } else { byte });
    }
    bytes
}

/// Reads what follows a backslash.
fn take_escape(rest: &mut &[u8]) -> u8 {
    if matches!(rest.first(), Some(b'0'..=b'7')) {
        return take_digits(rest, 8, 3);
    }
    match rest.split_off_first() {
        Some(b'a') => 0x07,
        Some(b'b') => 0x08,
        Some(b't') => b'\t',
        Some(b'n') => b'\n',
        Some(b'v') => 0x0b,
        Some(b'f') => 0x0c,
        Some(b'r') => b'\r',
        Some(b'x') => take_digits(rest, 16, 2),
        Some(&other) => other,
        None => b'\\',
    }
}

fn take_digits(rest: &mut &[u8], radix: u32, max_digits: usize) -> u8 {
    let mut value = 0;
    for _ in 0..max_digits {
        let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) else { break };
        value = value * radix + digit;
        *rest = &rest[1..];
    }
    value as u8
}
