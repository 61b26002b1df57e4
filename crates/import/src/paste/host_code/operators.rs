//! Literals and operators, with each language's own arithmetic.

use ndrange_compiler::arithmetic::{Binary, Conversion, binary, convert, from_real, real};
use ndrange_compiler::lexer::integer;
use ndrange_values::Scalar;

use super::lexer::HostLanguage;
use super::value::{Content, Value};

pub fn literal(written: &str, language: HostLanguage) -> Value {
    let text = written.replace(['_', '\''], "").to_ascii_lowercase();
    let text = ["u32", "i32", "usize", "u64"].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(&text);
    match (integer(text), language) {
        (Some((number, ..)), HostLanguage::JavaScript) => Value::double(number as f64),
        (Some((number, ..)), HostLanguage::Python) => Value::whole(Scalar::Long, number),
        (Some((number, _, suffix)), HostLanguage::C) => {
            let is_wide = suffix.contains('l') || number > i32::MAX as u64;
            Value::whole(Scalar::integer(if is_wide { 8 } else { 4 }, !suffix.contains('u')), number)
        }
        (None, _) => match text.trim_end_matches('f').parse() {
            Ok(number) => {
                Value::double(number).converted(if text.ends_with('f') { Scalar::Float } else { Scalar::Double })
            }
            Err(_) => Value::nameless(),
        },
    }
}

pub fn unary(operator: &str, operand: Value, language: HostLanguage) -> Value {
    let constant = |number: i64| Value::whole(Scalar::Int, number as u64);
    match operator {
        "-" => operation("-", &constant(0), &operand, language),
        "~" => operation("^", &operand, &constant(-1), language),
        "!" | "not" => {
            Value::derived(operand.truth().map(|truth| Content::Number(Scalar::Int, (!truth).into())), &[&operand])
        }
        // An address is taken for what it points to.
        _ => operand,
    }
}

pub fn operation(operator: &str, left: &Value, right: &Value, language: HostLanguage) -> Value {
    let content = match (&left.content, &right.content) {
        (Content::Array(_), Content::Number(..)) if language == HostLanguage::Python => Some(left.content.clone()),
        _ => left.number().zip(right.number()).and_then(|(left, right)| arithmetic(operator, left, right, language)),
    };
    Value::derived(content, &[left, right])
}

fn arithmetic(operator: &str, left: (Scalar, u64), right: (Scalar, u64), language: HostLanguage) -> Option<Content> {
    let a = real(left.0, left.1);
    let b = real(right.0, right.1);
    let widest = left.0.max(right.0).promoted();
    let rounded = |scalar: Scalar, number: f64| {
        let bits = convert(Scalar::Double, scalar, Conversion::default(), from_real(Scalar::Double, number));
        (number.abs() < 9e15).then_some(Content::Number(scalar, bits))
    };
    match (operator, language) {
        ("**", _) => return rounded(if b < 0.0 { Scalar::Double } else { widest }, a.powf(b)),
        ("/", HostLanguage::Python) => return rounded(Scalar::Double, a / b),
        ("//", _) => return rounded(widest, (a / b).floor()),
        ("%", HostLanguage::Python) => return rounded(widest, a - b * (a / b).floor()),
        ("%", HostLanguage::JavaScript) => return rounded(widest, a % b),
        _ => {}
    }
    let (operator, _) = Binary::spelled(operator.get(..2).unwrap_or(operator))?;
    let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
    let needs_integers =
        is_shift || matches!(operator, Binary::BitAnd | Binary::BitOr | Binary::BitXor | Binary::Remainder);
    let scalar = match language {
        HostLanguage::JavaScript if needs_integers => Scalar::Int,
        _ if is_shift => left.0.promoted(),
        _ => widest,
    };
    let is_undefined =
        (operator.divides() && b == 0.0) || (is_shift && !(0.0..f64::from(8 * scalar.size())).contains(&b));
    if is_undefined || (needs_integers && scalar.is_float()) {
        return None;
    }
    let [left, right] = [left, right].map(|(from, bits)| convert(from, scalar, Conversion::default(), bits));
    let result =
        Value::whole(if operator.gives_truth() { Scalar::Int } else { scalar }, binary(operator, scalar, left, right));
    Some(if language == HostLanguage::JavaScript { result.converted(Scalar::Double) } else { result }.content)
}
