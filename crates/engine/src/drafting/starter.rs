//! Takes the body out of a kernel, which leaves a starter for students.

use ndrange_text::without_comments;

/// The source with only `comment` in the kernel's body. `None` if the body cannot be found, as when a macro writes it.
pub fn with_body(source: &str, kernel: &str, comment: &str) -> Option<String> {
    // Comments become spaces, so an offset in `code` is the same offset in `source`.
    let code = without_comments(source);
    // A kernel such as `maths::sum<float>` is defined as `sum`.
    let name = kernel.split('<').next()?.rsplit("::").next()?;
    let opening = opening_brace(&code, name)?;
    let closing = closing_brace(&code, opening)?;
    Some(format!("{}{{\n    // {comment}\n{}", &source[..opening], &source[closing..]))
}

/// The offset at which the body of the function `name` starts.
fn opening_brace(code: &str, name: &str) -> Option<usize> {
    for (start, _) in code.match_indices(name) {
        let ends_a_longer_name = code[..start].ends_with(|last: char| last.is_alphanumeric() || last == '_');
        let has_parameters = code[start + name.len()..].trim_start().starts_with('(');
        if ends_a_longer_name || !has_parameters {
            continue;
        }
        // A declaration or a call ends in a semicolon before any body starts.
        let end = start + code[start..].find(['{', ';'])?;
        if code[end..].starts_with('{') {
            return Some(end);
        }
    }
    None
}

fn closing_brace(code: &str, opening: usize) -> Option<usize> {
    let mut depth = 0;
    for (offset, character) in code[opening..].char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 1 => return Some(opening + offset),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
