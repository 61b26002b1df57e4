//! Reads a size as people type it, and writes one so that it has a single reading.

use ndrange_text::{joined, with_plain_signs};

use crate::axes::per_axis;
use crate::expression::Scanner;
use crate::size_error::{MAX_CHARACTERS, SizeError};

const NULL_SPELLINGS: [&str; 8] = ["", "null", "none", "nil", "nullptr", "nullrange", "cl::nullrange", "undefined"];
const CONSTRUCTORS: [&str; 4] = ["cl::NDRange", "NDRange", "dim3", "range"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SizeReading {
    /// Empty for NULL.
    pub axes: Vec<u64>,
    /// What else the text could mean.
    pub other: Option<Vec<u64>>,
}

impl SizeReading {
    /// Nobody means `10,000` as the axes 10 and 0, so another meaning of that kind is dropped.
    fn new(axes: Vec<u64>, other: Option<Vec<u64>>) -> Self {
        let has_stray_zero = |other: &[u64]| axes.len() == 1 && other[1..].contains(&0);
        let other = other.filter(|other| *other != axes && !has_stray_zero(other));
        Self { axes, other }
    }

    /// All three axes, or `None` for NULL.
    pub fn filled(&self, missing: u64) -> Option<[u64; 3]> {
        (!self.axes.is_empty()).then(|| per_axis(|axis| self.axes.get(axis).copied().unwrap_or(missing)))
    }
}

/// `dim` is the launch's work_dim, if known; it settles texts such as `8,128`.
pub fn read_sizes(text: &str, dim: Option<u64>) -> Result<SizeReading, SizeError> {
    if text.trim().chars().nth(MAX_CHARACTERS).is_some() {
        return Err(SizeError::TooLong);
    }
    let text = plain(text);
    let (inner, bracketed) = unwrapped(&text);
    if NULL_SPELLINGS.contains(&inner.to_ascii_lowercase().as_str()) {
        return Ok(SizeReading::default());
    }
    let Some(groups) = digit_groups(inner) else {
        // `0x16` may also be two axes.
        let axes = scan(&without_thousands_separators(inner, bracketed), true)?;
        return Ok(SizeReading::new(axes, scan(inner, false).ok()));
    };
    let as_number = scan(&groups.concat(), true);
    let as_axes = scan(inner, true);
    if inner.contains('.') {
        Ok(SizeReading::new(as_number?, None))
    } else if !bracketed && is_one_number(&groups, dim) {
        Ok(SizeReading::new(as_number?, as_axes.ok()))
    } else {
        Ok(SizeReading::new(as_axes?, as_number.ok()))
    }
}

fn scan(text: &str, hex_allowed: bool) -> Result<Vec<u64>, SizeError> {
    let axes = Scanner::new(text, hex_allowed).axes()?;
    if axes.len() > 3 {
        return Err(SizeError::TooManyAxes(axes.len()));
    }
    Ok(axes)
}

/// The axis that a caret after so many characters lies in.
pub fn axis_at(text: &str, caret: usize, dim: u64) -> usize {
    let (inner, _) = unwrapped(text.trim());
    let inner_start = text.find(inner).unwrap_or(0);
    let caret_offset = text.char_indices().nth(caret).map_or(text.len(), |(offset, _)| offset);
    // It looks for the first end of a number, from the caret on, up to which the text is a size.
    for end in caret_offset.saturating_sub(inner_start)..=inner.len().min(2 * MAX_CHARACTERS) {
        if let Some((before, after)) = inner.split_at_checked(end)
            && before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_numeric)
            && let Ok(reading) = read_sizes(before, Some(dim))
        {
            return reading.axes.len().saturating_sub(1);
        }
    }
    // A text that cannot be read counts as the last axis, z.
    2
}

pub fn write_sizes(axes: &[u64]) -> String {
    match axes {
        [] => "NULL".into(),
        // `0x16` would be hexadecimal.
        [0, ..] => joined(axes, ", "),
        _ => joined(axes, "x"),
    }
}

/// Typographic characters as ASCII, single spaces, and no trailing semicolon.
fn plain(text: &str) -> String {
    let text = with_plain_signs(text).replace(['×', '✕'], "x").replace('’', "'");
    joined(text.split_whitespace(), " ").trim_end_matches([';', ' ']).into()
}

/// The text inside a constructor or brackets that enclose all of it, and whether there were any.
fn unwrapped(text: &str) -> (&str, bool) {
    let call = CONSTRUCTORS.iter().find_map(|name| text.strip_prefix(name)).map_or(text, str::trim_start);
    for (open, close) in [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')] {
        if let Some(inner) = call.strip_prefix(open).and_then(|rest| rest.strip_suffix(close))
            && !closes_early(inner)
        {
            let (innermost, _) = unwrapped(inner.trim());
            return (innermost, true);
        }
    }
    (text, false)
}

/// Whether a bracket closes one that was opened before the text, as inside `(4+4)*(8+8)`.
fn closes_early(text: &str) -> bool {
    let mut depth = 0;
    for character in text.chars() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => return true,
            ')' => depth -= 1,
            _ => {}
        }
    }
    false
}

/// The groups of a text that could be one number with thousands separators.
fn digit_groups(text: &str) -> Option<Vec<&str>> {
    let separator = text.chars().find(|&next| ", .".contains(next))?;
    let groups: Vec<_> = text.split(separator).collect();
    // In `1000 000` the zeros cannot be an axis of their own.
    let is_padded = separator == ' ' && groups[1..].iter().any(|group| group.starts_with('0'));
    let shaped = ((1..=3).contains(&groups[0].len()) || is_padded)
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    shaped.then_some(groups)
}

/// Whether digit groups are more likely one number than several axes.
fn is_one_number(groups: &[&str], dim: Option<u64>) -> bool {
    let cannot_be_axes = groups.len() > 3 || groups[1..].iter().any(|group| group.starts_with('0'));
    if cannot_be_axes {
        return true;
    }
    if dim == Some(groups.len() as u64) {
        return false;
    }
    // `8,128` is a likely number, `128,128` a likely pair, and `65,536` could be either.
    match groups[0].len() {
        1 => true,
        2 => dim == Some(1),
        _ => false,
    }
}

/// Joins the digit groups inside a longer text, such as `1,920 x 1,080` or `1,000,000/256`.
fn without_thousands_separators(text: &str, bracketed: bool) -> String {
    let crosses_separate_axes = text.contains(['x', 'X']) && !text.to_ascii_lowercase().starts_with("0x");
    let is_meant_as_one = |groups: &[&str]| crosses_separate_axes || (!bracketed && is_one_number(groups, None));
    // A comma with a space after it always parts two axes.
    joined(text.split(", ").map(|axis| with_groups_joined(axis, &is_meant_as_one)), ", ")
}

fn with_groups_joined(text: &str, is_meant_as_one: &dyn Fn(&[&str]) -> bool) -> String {
    let ends_number = |next: char| !next.is_ascii_digit() && !", .".contains(next);
    let mut plain = String::new();
    for piece in text.split_inclusive(ends_number) {
        let number = piece.trim_end_matches(ends_number).trim();
        // In `1.500k` and `2.125e3` the dot is a decimal point.
        let is_scaled = piece.ends_with(['e', 'E', 'k', 'K', 'm', 'M', 'g', 'G']);
        match digit_groups(number) {
            Some(groups) if !is_scaled && is_meant_as_one(&groups) => plain += &piece.replace(number, &groups.concat()),
            _ => plain += piece,
        }
    }
    plain
}
