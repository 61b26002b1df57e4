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
    let scan = |text: &str, hex_allowed| match Scanner::new(text, hex_allowed).axes()? {
        axes if axes.len() > 3 => Err(SizeError::TooManyAxes(axes.len())),
        axes => Ok(axes),
    };

    let (first, second) = match digit_groups(inner) {
        Some(groups) => {
            let number = scan(&groups.concat(), true);
            let axes = scan(inner, true);
            if inner.contains('.') {
                (number.clone(), number)
            } else if !bracketed && is_one_number(&groups, dim) {
                (number, axes)
            } else {
                (axes, number)
            }
        }
        None => (scan(&without_thousands_separators(inner, bracketed), true), scan(inner, false)),
    };
    let axes = first?;
    Ok(SizeReading {
        other: second.ok().filter(|other| *other != axes && !(axes.len() == 1 && other[1..].contains(&0))),
        axes,
    })
}

/// The axis that a caret after so many characters lies in.
pub fn axis_at(text: &str, caret: usize, dim: u64) -> usize {
    let inner = unwrapped(text.trim()).0;
    let start = text.find(inner).unwrap_or(0);
    let caret = text.char_indices().nth(caret).map_or(text.len(), |(at, _)| at).saturating_sub(start);
    // The first end of a number, from the caret on, up to which the text is a size.
    let axes_up_to = |end: usize| {
        let (before, after) = inner.split_at_checked(end)?;
        let ends_number = before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_numeric);
        read_sizes(before, Some(dim)).ok().filter(|_| ends_number)
    };
    (caret..=inner.len().min(2 * MAX_CHARACTERS))
        .find_map(axes_up_to)
        .map_or(2, |reading| reading.axes.len().saturating_sub(1))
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
        if let Some(inner) = call.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) {
            let mut depth = 0;
            let closes_early = inner.chars().any(|next| {
                depth += i32::from(next == '(') - i32::from(next == ')');
                depth < 0
            });
            if !closes_early {
                return (unwrapped(inner.trim()).0, true);
            }
        }
    }
    (text, false)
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

fn is_one_number(groups: &[&str], dim: Option<u64>) -> bool {
    if groups.len() >= 4 || groups[1..].iter().any(|group| group.starts_with('0')) {
        return true;
    }
    dim != Some(groups.len() as u64) && (groups[0].len() == 1 || (groups[0].len() == 2 && dim == Some(1)))
}

/// Joins the digit groups inside a longer text, such as `1,920 x 1,080` or `1,000,000/256`.
fn without_thousands_separators(text: &str, bracketed: bool) -> String {
    let crosses_separate_axes = text.contains(['x', 'X']) && !text.to_ascii_lowercase().starts_with("0x");
    let in_number = |next: char| next.is_ascii_digit() || ", .".contains(next);
    let join = |run: &str| match digit_groups(run.trim()) {
        Some(groups) if crosses_separate_axes || (!bracketed && is_one_number(&groups, None)) => {
            run.replace(run.trim(), &groups.concat())
        }
        _ => run.into(),
    };
    let join_runs = |axis: &str| -> String {
        axis.split_inclusive(|next| !in_number(next))
            .map(|piece| {
                let run = piece.trim_end_matches(|next| !in_number(next));
                let end = &piece[run.len()..];
                // In `1.500k` and `2.125e3` the dot is a decimal point.
                if end.starts_with(['e', 'E', 'k', 'K', 'm', 'M', 'g', 'G']) { piece.into() } else { join(run) + end }
            })
            .collect()
    };
    joined(text.split(", ").map(join_runs), ", ")
}
