//! Literals and operators, with each language's own arithmetic.

use ndrange_compiler::arithmetic::{Binary, Conversion, binary, convert, from_real, real};
use ndrange_compiler::literals::{IntegerLiteral, integer};
use ndrange_values::Scalar;

use super::language::HostLanguage;
use super::value::{Content, LARGEST_EXACT_DOUBLE, Memory, Value};

const RUST_SUFFIXES: [&str; 4] = ["u32", "i32", "usize", "u64"];

pub fn literal(written: &str, language: HostLanguage) -> Value {
    let text = written.replace(['_', '\''], "").to_ascii_lowercase();
    let text = RUST_SUFFIXES.iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(&text);
    let Some(IntegerLiteral { value: number, suffix, .. }) = integer(text) else { return float_literal(text) };
    match language {
        HostLanguage::JavaScript => Value::double(number as f64),
        HostLanguage::Python => Value::whole(Scalar::Long, number),
        HostLanguage::C => {
            let is_wide = suffix.contains('l') || number > i32::MAX as u64;
            Value::whole(Scalar::integer(if is_wide { 8 } else { 4 }, !suffix.contains('u')), number)
        }
    }
}

fn float_literal(text: &str) -> Value {
    let Ok(number) = text.trim_end_matches('f').parse() else { return Value::nameless() };
    Value::double(number).converted(if text.ends_with('f') { Scalar::Float } else { Scalar::Double })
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
        // NumPy applies the operator to each element, which keeps the shape.
        (Content::Array(array), Content::Number(..)) if language == HostLanguage::Python => {
            // Arithmetic may turn integers into doubles.
            let scalar = array.scalar.filter(|scalar| scalar.is_float());
            Some(Content::Array(array.changed().of_type(scalar)))
        }
        (Content::Memory(memory), _) if operator == "+" => {
            let offset = memory.offset.zip(right.as_size()).map(|(start, step)| start.saturating_add(step));
            Some(Content::Memory(Memory { offset, ..**memory }.into()))
        }
        (&Content::Number(left_type, left_bits), &Content::Number(right_type, right_bits)) => {
            let left = Operand { scalar: left_type, bits: left_bits };
            let right = Operand { scalar: right_type, bits: right_bits };
            arithmetic(operator, left, right, language)
        }
        _ => None,
    };
    Value::derived(content, &[left, right])
}

#[derive(Clone, Copy)]
struct Operand {
    scalar: Scalar,
    bits: u64,
}

impl Operand {
    fn real(self) -> f64 {
        real(self.scalar, self.bits)
    }

    fn bits_as(self, scalar: Scalar) -> u64 {
        convert(self.scalar, scalar, Conversion::default(), self.bits)
    }
}

/// The operators that C lacks, or that mean something else in C, are worked out in doubles.
fn arithmetic(operator: &str, left: Operand, right: Operand, language: HostLanguage) -> Option<Content> {
    let x = left.real();
    let y = right.real();
    let widest = left.scalar.max(right.scalar).promoted();
    let (scalar, result) = match (operator, language) {
        ("**", _) if y < 0.0 => (Scalar::Double, x.powf(y)),
        ("**", _) => (widest, x.powf(y)),
        ("/", HostLanguage::Python) => (Scalar::Double, x / y),
        ("//", _) => (widest, (x / y).floor()),
        ("%", HostLanguage::Python) => (widest, x - y * (x / y).floor()),
        ("%", HostLanguage::JavaScript) => (widest, x % y),
        _ => return arithmetic_of_c(operator, left, right, language),
    };
    let bits = convert(Scalar::Double, scalar, Conversion::default(), from_real(Scalar::Double, result));
    (result.abs() < LARGEST_EXACT_DOUBLE).then_some(Content::Number(scalar, bits))
}

/// `None` where C leaves the result undefined.
fn arithmetic_of_c(operator: &str, left: Operand, right: Operand, language: HostLanguage) -> Option<Content> {
    // JavaScript's `===` and `!==` are taken for `==` and `!=`.
    let (operator, _) = Binary::spelled(operator.get(..2).unwrap_or(operator))?;
    let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
    let needs_integers =
        is_shift || matches!(operator, Binary::BitAnd | Binary::BitOr | Binary::BitXor | Binary::Remainder);
    let is_javascript = language == HostLanguage::JavaScript;
    let scalar = if is_javascript && needs_integers {
        Scalar::Int
    } else if is_shift {
        left.scalar.promoted()
    } else {
        left.scalar.max(right.scalar).promoted()
    };
    let divides_by_zero = operator.divides() && right.real() == 0.0;
    let shifts_too_far = is_shift && !(0.0..f64::from(8 * scalar.size())).contains(&right.real());
    if divides_by_zero || shifts_too_far || (needs_integers && scalar.is_float()) {
        return None;
    }
    let bits = binary(operator, scalar, left.bits_as(scalar), right.bits_as(scalar));
    let mut result = Value::whole(if operator.gives_truth() { Scalar::Int } else { scalar }, bits);
    if is_javascript {
        result = result.converted(Scalar::Double);
    }
    Some(result.content)
}
