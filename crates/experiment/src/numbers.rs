//! Lists of numbers, as people, programs and spreadsheets write them.

use ndrange_text::{joined, quoted, with_plain_signs};
use serde_json::Value;

/// What a text was read as. If it has two readings and neither is plainly meant, `values` is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    pub values: Option<Vec<Value>>,
    /// What else it could mean.
    pub others: Vec<Vec<Value>>,
}

/// What a comma or a dot between digits is taken for.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// `1,2,3`
    CommaParts,
    /// `1,5` and `1.234,5`
    DecimalComma,
    /// `1,000` and `1,234.5`
    ThousandsComma,
}

/// Spreadsheets group digits with a space that does not break, which nobody types between two numbers.
fn without_digit_spaces(text: &str) -> String {
    let mut pieces = text.split(['\u{a0}', '\u{202f}', '\u{2009}']);
    let first = String::from(pieces.next().unwrap_or_default());
    pieces.fold(first, |before, piece| {
        let is_group = before.ends_with(|last: char| last.is_ascii_digit())
            && piece.bytes().take_while(u8::is_ascii_digit).count() == 3;
        before + if is_group { "" } else { " " } + piece
    })
}

/// The error is a sentence for the visitor. `is_single` is for a field that takes one number.
pub fn read_numbers(text: &str, are_whole: bool, is_single: bool) -> Result<Numbers, String> {
    let text = with_plain_signs(&without_digit_spaces(text)).replace('"', "");
    let text = text
        .split(", dtype")
        .next()
        .unwrap_or_default()
        .trim_start_matches(' ')
        .trim_start_matches("np.")
        .trim_start_matches("array");
    let has_brackets = text.contains(['(', '[', '{']);
    let cells = Vec::from_iter(
        text.trim_end_matches(|next: char| next.is_whitespace() || next == ';').split(['\n', '\t', ';']).map(str::trim),
    );
    if let Some(empty) = cells.iter().position(|cell| cell.is_empty()).filter(|_| cells.len() > 1 && !has_brackets) {
        return Err(format!("Cell {} is empty. Give it a number, or take it out.", empty + 1));
    }
    let is_bracketed_number = |cell: &str| {
        cell.strip_prefix('(').and_then(|cell| cell.strip_suffix(')')).is_some_and(|inner| !inner.contains(", "))
    };
    if let Some(cell) = cells.iter().find(|cell| is_bracketed_number(cell)).filter(|_| cells.len() > 1) {
        return Err(format!(
            "In accounts, {} is negative. Write a minus sign, or leave the brackets out.",
            quoted(cell)
        ));
    }
    let words = cells.iter().flat_map(|cell| cell.split(|next: char| next.is_whitespace() || "()[]{}".contains(next)));
    let words = Vec::from_iter(words.map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()));
    let read = |style| {
        words.iter().flat_map(|word| spelled_out(word, style)).map(|word| number(&word)).collect::<Result<Vec<_>, _>>()
    };
    let parted = read(Style::CommaParts);
    let in_style = |style, mark| read(style).ok().filter(|_| words.iter().all(|word| fits(word, mark)));
    let decimal = in_style(Style::DecimalComma, '.');
    let thousands = in_style(Style::ThousandsComma, ',');
    let is_whole =
        |values: &Vec<Value>| values.iter().all(|value| value.as_f64().is_none_or(|real| real.fract() == 0.0));
    let decimal = decimal.filter(|values| !are_whole || is_whole(values));

    let mut readings = Vec::new();
    for reading in [decimal, thousands].into_iter().flatten() {
        readings.extend(Some(reading).filter(|reading| !readings.contains(reading)));
    }
    let has_comma = words.iter().any(|word| word.contains(','));
    let ask = |others| Ok(Numbers { values: None, others });
    match readings.len() {
        // As floats, `1.000` and `2.500` are what they seem.
        _ if !has_comma && (!are_whole || readings.len() < 2) => {
            Ok(Numbers { values: Some(parted?), others: Vec::new() })
        }
        _ if !has_comma => ask(readings),
        0 => Ok(Numbers { values: Some(parted?), others: Vec::new() }),
        // In code, and alone on a line, a comma parts numbers, unless a 0 follows it as in `1,000`.
        _ if (has_brackets || words.len() == 1) && !is_single && parted.is_ok() && !text.contains(",0") => {
            Ok(Numbers { values: parted.ok(), others: if has_brackets { Vec::new() } else { readings } })
        }
        1 => Ok(Numbers { values: readings.pop(), others: Vec::from_iter(parted.ok().filter(|_| !is_single)) }),
        _ => ask(readings),
    }
}

/// Whether the word is one number, if `mark` groups its thousands and the other mark starts its fraction.
fn fits(word: &str, mark: char) -> bool {
    let (whole, fraction) = word.split_once(if mark == ',' { '.' } else { ',' }).unwrap_or((word, ""));
    let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
    let first = groups.next().unwrap_or_default();
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|group| group.len() == 3);
    !fraction.contains([',', '.']) && (is_grouped || !whole.contains(mark))
}

fn spelled_out(word: &str, style: Style) -> Vec<String> {
    match style {
        Style::CommaParts => word.split(',').map(String::from).collect(),
        Style::DecimalComma => vec![word.replace('.', "").replace(',', ".")],
        Style::ThousandsComma => vec![word.replace(',', "")],
    }
}

/// What JSON cannot hold exactly stays text, for the engine to judge by the parameter's type.
fn number(word: &str) -> Result<Value, String> {
    let lower = word.to_ascii_lowercase().replace('_', "");
    let (sign, digits) = lower.strip_prefix('-').map_or(("", lower.trim_start_matches('+')), |digits| ("-", digits));
    let plain = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits.trim_end_matches(['u', 'l']), 16)
            .map(|whole| whole.to_string())
            .unwrap_or_default(),
        None if ["inf", "infinity", "nan"].contains(&digits) => return Ok(format!("{sign}{digits}").into()),
        None => digits.trim_end_matches(['f', 'u', 'l']).into(),
    };
    let text = format!("{sign}{plain}");
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(whole), _) if whole.unsigned_abs() < 1 << 53 => Ok(whole.into()),
        (_, Ok(_)) if plain.bytes().all(|byte| byte.is_ascii_digit()) => Ok(text.into()),
        (_, Ok(real)) if real.is_finite() => {
            Ok(if real.fract() == 0.0 && real != 0.0 && real.abs() < 1e15 { (real as i64).into() } else { real.into() })
        }
        _ if word.is_empty() => Err("A number is missing between two commas.".into()),
        _ => Err(format!("{} is not a number.", quoted(word))),
    }
}

/// A number in JSON as a person would type it. Strings carry what JSON cannot: 64-bit integers, NaN and infinity.
pub fn number_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}

pub fn write_numbers(values: &[Value]) -> String {
    let word = |value: &Value| match value {
        Value::Array(lanes) => write_numbers(lanes),
        _ => number_text(value),
    };
    joined(values.iter().map(word), ", ")
}
