//! Lists of numbers, as people, programs and spreadsheets write them.

use ndrange_text::{joined, quoted, with_plain_signs};
use serde_json::Value;

/// What a text was read as. If it has two meanings and neither is plainly meant, `values` is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    pub values: Option<Vec<Value>>,
    /// What else it could mean.
    pub others: Vec<Vec<Value>>,
}

impl Numbers {
    fn certain(values: Vec<Value>) -> Self {
        Self { values: Some(values), others: Vec::new() }
    }

    fn undecided(meanings: Vec<Vec<Value>>) -> Self {
        Self { values: None, others: meanings }
    }
}

/// Up to here, JSON and JavaScript hold every whole number exactly.
const EXACT_INTEGERS: u64 = 1 << 53;
/// Below this, a number such as `2.0` or `1e3` is kept as an integer.
const LARGEST_WHOLE_FLOAT: f64 = 1e15;

/// What a comma or a dot between digits is taken for.
#[derive(Clone, Copy)]
enum Style {
    /// `1,2,3`
    CommaParts,
    /// `1,5` and `1.234,5`
    DecimalComma,
    /// `1,000` and `1,234.5`
    ThousandsComma,
}

/// The error is a sentence for the visitor. `is_single` is for a field that takes one number.
pub fn read_numbers(text: &str, are_whole: bool, is_single: bool) -> Result<Numbers, String> {
    let text = with_plain_signs(&without_digit_spaces(text)).replace('"', "");
    let text = without_numpy_call(&text);
    let has_brackets = text.contains(['(', '[', '{']);
    let words = words_of(text, has_brackets)?;
    let parted = read_in_style(&words, Style::CommaParts);
    let mut meanings = meanings_as_single_numbers(&words, are_whole);

    if !words.iter().any(|word| word.contains(',')) {
        // As floats, `1.000` and `2.500` are what they seem.
        let is_ambiguous = are_whole && meanings.len() > 1;
        return if is_ambiguous { Ok(Numbers::undecided(meanings)) } else { parted.map(Numbers::certain) };
    }
    if meanings.is_empty() {
        return parted.map(Numbers::certain);
    }
    let parted = if is_single { None } else { parted.ok() };
    // In code, and alone on a line, a comma parts numbers, unless a 0 follows it as in `1,000`.
    if parted.is_some() && (has_brackets || words.len() == 1) && !text.contains(",0") {
        return Ok(Numbers { values: parted, others: if has_brackets { Vec::new() } else { meanings } });
    }
    if meanings.len() > 1 {
        return Ok(Numbers::undecided(meanings));
    }
    Ok(Numbers { values: meanings.pop(), others: Vec::from_iter(parted) })
}

/// Spreadsheets group digits with a space that does not break, which nobody types between two numbers.
fn without_digit_spaces(text: &str) -> String {
    let mut pieces = text.split(['\u{a0}', '\u{202f}', '\u{2009}']);
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let follows_digit = plain.ends_with(|last: char| last.is_ascii_digit());
        let is_group = follows_digit && piece.bytes().take_while(u8::is_ascii_digit).count() == 3;
        if !is_group {
            plain.push(' ');
        }
        plain += piece;
    }
    plain
}

/// Leaves the list of `np.array([1, 2], dtype=float32)`.
fn without_numpy_call(text: &str) -> &str {
    let text = text.split_once(", dtype").map_or(text, |(before, _)| before);
    text.trim_start_matches(' ').trim_start_matches("np.").trim_start_matches("array")
}

/// Splits a text at all that surely parts two numbers, which a comma may not.
fn words_of(text: &str, has_brackets: bool) -> Result<Vec<&str>, String> {
    let text = text.trim_end_matches(|next: char| next.is_whitespace() || next == ';');
    let cells: Vec<&str> = text.split(['\n', '\t', ';']).map(str::trim).collect();
    if cells.len() > 1 {
        if !has_brackets && let Some(index) = cells.iter().position(|cell| cell.is_empty()) {
            return Err(format!("Cell {} is empty. Give it a number, or take it out.", index + 1));
        }
        if let Some(cell) = cells.iter().find(|cell| is_bracketed_number(cell)) {
            let cell = quoted(cell);
            return Err(format!("In accounts, {cell} is negative. Write a minus sign, or leave the brackets out."));
        }
    }
    let words = text.split(|next: char| next.is_whitespace() || ";()[]{}".contains(next));
    Ok(words.map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()).collect())
}

fn is_bracketed_number(cell: &str) -> bool {
    cell.starts_with('(') && cell.ends_with(')') && !cell.contains(", ")
}

fn read_in_style(words: &[&str], style: Style) -> Result<Vec<Value>, String> {
    words.iter().flat_map(|word| spelled_out(word, style)).map(|word| number(&word)).collect()
}

/// The different lists that the words can be if each is one number.
fn meanings_as_single_numbers(words: &[&str], are_whole: bool) -> Vec<Vec<Value>> {
    let is_whole = |value: &Value| value.as_f64().is_none_or(|real| real.fract() == 0.0);
    let mut meanings = Vec::new();
    if words.iter().all(|word| is_one_number(word, '.'))
        && let Ok(values) = read_in_style(words, Style::DecimalComma)
        && (!are_whole || values.iter().all(is_whole))
    {
        meanings.push(values);
    }
    if words.iter().all(|word| is_one_number(word, ','))
        && let Ok(values) = read_in_style(words, Style::ThousandsComma)
        && !meanings.contains(&values)
    {
        meanings.push(values);
    }
    meanings
}

/// Whether the word is one number, if `mark` groups its thousands and the other mark starts its fraction.
fn is_one_number(word: &str, mark: char) -> bool {
    let (whole, fraction) = word.split_once(if mark == ',' { '.' } else { ',' }).unwrap_or((word, ""));
    let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
    let first = groups.next().unwrap_or_default();
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|group| group.len() == 3);
    !fraction.contains([',', '.']) && (is_grouped || !whole.contains(mark))
}

/// The numbers in a word, as Rust would parse them.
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
    let (sign, unsigned) = match lower.strip_prefix('-') {
        Some(unsigned) => ("-", unsigned),
        None => ("", lower.trim_start_matches('+')),
    };
    if ["inf", "infinity", "nan"].contains(&unsigned) {
        return Ok(format!("{sign}{unsigned}").into());
    }
    let decimal = as_decimal(unsigned).unwrap_or_default();
    let text = format!("{sign}{decimal}");
    if let Ok(integer) = text.parse::<i64>()
        && integer.unsigned_abs() < EXACT_INTEGERS
    {
        return Ok(integer.into());
    }
    match text.parse::<f64>() {
        Ok(_) if decimal.bytes().all(|byte| byte.is_ascii_digit()) => Ok(text.into()),
        // A zero stays a float, to keep its sign.
        Ok(real) if real.fract() == 0.0 && real != 0.0 && real.abs() < LARGEST_WHOLE_FLOAT => Ok((real as i64).into()),
        Ok(real) if real.is_finite() => Ok(real.into()),
        _ if word.is_empty() => Err("A number is missing between two commas.".into()),
        _ => Err(format!("{} is not a number.", quoted(word))),
    }
}

/// A literal of C's in decimal digits, and without its suffix.
fn as_decimal(literal: &str) -> Option<String> {
    match literal.strip_prefix("0x") {
        Some(digits) => Some(u64::from_str_radix(digits.trim_end_matches(['u', 'l']), 16).ok()?.to_string()),
        None => Some(literal.trim_end_matches(['f', 'u', 'l']).into()),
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
