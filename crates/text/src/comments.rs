//! The comments of C and of the languages that borrow them.

/// The bytes in the comment that starts `text`, if one does. A `//` comment ends before its line break.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*")?;
    let after = inside.split_once("*/").map_or("", |(_, after)| after);
    Some(text.len() - after.len())
}

/// The bytes in the string or the character that starts `text`, if one does and ends on its line.
fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    // An apostrophe may group digits, so a character must close at once.
    let longest = match bytes[0] {
        b'"' => bytes.len(),
        b'\'' => "'\\''".len().min(bytes.len()),
        _ => return None,
    };
    let mut index = 1;
    while index < longest && bytes[index] != b'\n' {
        if bytes[index] == bytes[0] {
            return Some(index + 1);
        }
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    None
}

/// The source with each comment as spaces, so that offsets in the two agree.
pub fn without_comments(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some(start) = rest.find(['/', '"', '\'']) {
        code += &rest[..start];
        let text = &rest[start..];
        match comment_length(text) {
            Some(length) => code += &" ".repeat(length),
            None => code += &text[..quoted_length(text).unwrap_or(1)],
        }
        rest = &source[code.len()..];
    }
    code + rest
}
