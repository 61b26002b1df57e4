//! How numbers are written for people. Counts get thousands separators; IDs never do.

use std::fmt::{Display, Write};

pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

/// In characters.
const LONGEST_QUOTATION: usize = 40;
const MOST_DECIMALS: f64 = 9.0;

/// `1048576` as `1,048,576`. `u128::MAX` stands for a product that saturated.
pub fn grouped(number: impl Into<u128>) -> String {
    let number = number.into();
    if number == u128::MAX {
        return "more than 10³⁸".into();
    }
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 group`, `4 groups`.
pub fn counted(number: impl Into<u128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A type's name or an API's term, after “a” or “an”. `uint` is spoken with a “you”, so only an i takes “an”.
pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if ["i", "unin", "uns"].iter().any(|start| noun.starts_with(start)) { "an" } else { "a" })
}

pub fn joined<T: Display>(values: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut text = String::new();
    for (index, value) in values.into_iter().enumerate() {
        if index > 0 {
            text += separator;
        }
        // Writing to a string cannot fail.
        let _ = write!(text, "{value}");
    }
    text
}

/// Sizes along some axes: `1,920 × 1,080`.
pub fn shape<T: Copy + Into<u128>>(sizes: &[T]) -> String {
    joined(sizes.iter().map(|&size| grouped(size)), " × ")
}

/// An ID along some axes: `777`, `(3, 9)`.
pub fn point<T: Display>(ids: &[T]) -> String {
    match ids {
        [only] => only.to_string(),
        _ => format!("({})", joined(ids, ", ")),
    }
}

/// Someone's text, cut short enough to stand in a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTATION) {
        Some((end, _)) => format!("“{}…”", &text[..end]),
        None => format!("“{text}”"),
    }
}

/// A terminal would obey the control characters in a student's name or kernel, so they become spaces.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !"\n\t".contains(character), " ")
}

/// Three significant digits, or the whole number if it has more: `1.05`, `16.4`, `2,130`. Below 1 it keeps two.
pub fn significant(value: f64) -> String {
    // Each bound is where rounding would carry into one more digit.
    match value {
        f64::MIN_POSITIVE..0.0995 => {
            let decimals = (1.0 - value.log10().floor()).min(MOST_DECIMALS) as usize;
            format!("{value:.decimals$}")
        }
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => grouped(value.round() as u64),
    }
}

pub fn duration(ms: f64) -> String {
    match ms {
        ..0.001 => format!("{:.0} ns", ms * 1e6),
        ..1.0 => format!("{} µs", significant(ms * 1e3)),
        _ => format!("{} ms", significant(ms)),
    }
}

pub fn percent(thousandths: u32) -> String {
    format!("{:.1}%", f64::from(thousandths) / 10.0)
}
