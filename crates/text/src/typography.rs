//! What word processors and web pages do to the numbers that people copy from them.

/// The text with `-` for each typographic minus, and without the characters that have no width.
pub fn with_plain_signs(text: &str) -> String {
    text.replace(['−', '–'], "-").replace(['\u{feff}', '\u{200b}'], "")
}
