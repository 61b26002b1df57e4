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

/// The source with each comment as spaces, so that offsets in the two agree.
pub fn without_comments(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some(slash) = rest.find('/') {
        code += &rest[..slash];
        match comment_length(&rest[slash..]) {
            Some(length) => code += &" ".repeat(length),
            None => code.push('/'),
        }
        rest = &source[code.len()..];
    }
    code + rest
}
