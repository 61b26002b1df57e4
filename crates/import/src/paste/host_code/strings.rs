//! The string literals of host code, in which kernels are often kept.

use super::language::HostLanguage;

/// What may stand before a quote, as in Python's `rb"`, C++'s `u8R"` and Rust's `r#"`.
const PREFIX_CHARACTERS: &[u8] = b"rRbBfFuUL8#";
const LONGEST_PREFIX: usize = 3;
/// The `x` of C++'s `R"x(…)x"` has at most so many characters.
const LONGEST_DELIMITER: usize = 16;

/// The contents of the string that starts `text`, and the bytes that it takes.
pub fn string_literal(text: &str, language: HostLanguage) -> Option<(String, usize)> {
    let prefix_length = text.bytes().take(LONGEST_PREFIX).take_while(|byte| PREFIX_CHARACTERS.contains(byte)).count();
    let (prefix, quoted) = text.split_at(prefix_length);
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| quoted.starts_with(quote))?;
    if prefix.starts_with('#') {
        return None;
    }
    if prefix == "r#" {
        return Some(raw_string(text, prefix_length + 1, "\"#"));
    }
    if language == HostLanguage::C && prefix.ends_with('R') {
        let bracket = quoted.bytes().take(LONGEST_DELIMITER + 2).position(|byte| byte == b'(')?;
        let delimiter = &quoted[1..bracket];
        return Some(raw_string(text, prefix_length + bracket + 1, &format!("){delimiter}\"")));
    }
    // Only Python has triple quotes.
    let quote = if language == HostLanguage::Python { quote } else { &quote[..1] };
    let start = prefix_length + quote.len();
    let (contents, length) = escaped_string(&text[start..], quote, prefix.contains(['r', 'R']));
    Some((contents, start + length))
}

fn raw_string(text: &str, start: usize, closing: &str) -> (String, usize) {
    let inside = &text[start..];
    let (contents, after) = inside.split_once(closing).unwrap_or((inside, ""));
    (contents.into(), text.len() - after.len())
}

/// `text` follows the opening quote. A string that is left open ends with its line.
fn escaped_string(text: &str, quote: &str, keeps_backslashes: bool) -> (String, usize) {
    let spans_lines = quote.len() == 3 || quote == "`";
    let mut contents = String::new();
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        if text[offset..].starts_with(quote) {
            return (contents, offset + quote.len());
        }
        match character {
            '\n' if !spans_lines => return (contents, offset),
            '\\' if keeps_backslashes => {
                contents.push('\\');
                if let Some((_, escaped)) = characters.next() {
                    contents.push(escaped);
                }
            }
            '\\' => match characters.next() {
                Some((_, 'n')) => contents.push('\n'),
                Some((_, 't')) => contents.push('\t'),
                Some((_, '\n' | 'r' | '0')) | None => {}
                Some((_, escaped)) => contents.push(escaped),
            },
            _ => contents.push(character),
        }
    }
    (contents, text.len())
}
