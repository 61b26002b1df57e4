//! The numbers in a table's cells. Whatever Rust cannot parse is left to the reader of typed numbers.

use ndrange_experiment::{number_text, read_numbers};
use ndrange_text::joined;
use ndrange_values::Scalar;

use super::errors::FileError;

pub struct Cell<'a> {
    pub line: usize,
    pub text: &'a str,
}

pub fn is_number(text: &str) -> bool {
    let has_digit = text.contains(|next: char| next.is_ascii_digit());
    text.parse::<f64>().is_ok() || (has_digit && read_numbers(text, false, true).is_ok())
}

/// The bits of the numbers, in the smallest type that holds them all exactly.
/// `None` if a cell is no number, or if its commas and points could mean two things.
pub fn numbers_in(cells: &[Cell], point_may_group: bool) -> Option<(Scalar, Vec<u64>)> {
    let texts: Vec<&str> = cells.iter().map(|cell| cell.text).collect();
    let is_plain = |text: &&str| text.parse::<f64>().is_ok() && !(point_may_group && text.contains('.'));
    if texts.iter().all(is_plain) {
        return plain_numbers(&texts);
    }
    let values = read_numbers(&joined(texts, "\n"), point_may_group, true).ok()?.values?;
    if values.len() != cells.len() {
        return None;
    }
    let respelled: Vec<String> = values.iter().map(number_text).collect();
    plain_numbers(&Vec::from_iter(respelled.iter().map(String::as_str)))
}

fn plain_numbers(texts: &[&str]) -> Option<(Scalar, Vec<u64>)> {
    let signed: Result<Vec<i64>, _> = texts.iter().map(|text| text.parse()).collect();
    if let Ok(integers) = signed {
        let fit_int = integers.iter().all(|&integer| i32::try_from(integer).is_ok());
        let scalar = if fit_int { Scalar::Int } else { Scalar::Long };
        return Some((scalar, integers.into_iter().map(|integer| integer as u64).collect()));
    }
    let unsigned: Result<Vec<u64>, _> = texts.iter().map(|text| text.parse()).collect();
    if let Ok(integers) = unsigned {
        return Some((Scalar::ULong, integers));
    }
    let doubles: Result<Vec<u64>, _> = texts.iter().map(|text| text.parse().map(f64::to_bits)).collect();
    Some((Scalar::Double, doubles.ok()?))
}

/// Says why `numbers_in` refused these cells. `heading` would pick one column, if there are several.
pub fn why_unreadable(cells: &[Cell], heading: Option<String>) -> FileError {
    if let Some(&Cell { line, text }) = cells.iter().find(|cell| !holds_one_number(cell.text)) {
        if text.is_empty() {
            return FileError::EmptyCell { line, heading };
        }
        return FileError::NotANumber { line, text: text.into(), heading };
    }
    let first_with = |mark: char| cells.iter().find(|cell| cell.text.contains(mark));
    let cell = first_with(',').or(first_with('.')).unwrap_or(&cells[0]);
    FileError::FractionOrThousands { line: cell.line, text: cell.text.into() }
}

fn holds_one_number(text: &str) -> bool {
    if text.parse::<f64>().is_ok() {
        return true;
    }
    let Ok(numbers) = read_numbers(text, false, true) else { return false };
    // In accounts, brackets make a number negative.
    numbers.values.is_none_or(|values| values.len() == 1) && !text.starts_with('(')
}
