//! Fills in the fixed text around an exported program.

/// Puts a part in place of each `@`. It takes one pass, since a part may hold an `@` itself.
pub fn filled_in(template: &str, parts: &[String]) -> String {
    let mut text = String::new();
    for (index, fixed) in template.split('@').enumerate() {
        text += fixed;
        if let Some(part) = parts.get(index) {
            text += part.trim_end();
        }
    }
    text
}
