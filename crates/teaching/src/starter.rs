//! Takes the body out of a kernel, which leaves a starter for students.

use ndrange_text::without_comments;

/// The source with only `comment` in the kernel's body. `None` if the body cannot be found, as when a macro writes it.
pub fn with_body(source: &str, kernel: &str, comment: &str) -> Option<String> {
    let code = without_comments(source);
    let name = kernel.split('<').next()?.rsplit("::").next()?;
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    let body_after = |(at, _): (usize, &str)| {
        let is_named = !code[..at].ends_with(is_word) && code[at + name.len()..].trim_start().starts_with('(');
        let opening = at + code[at..].find(['{', ';']).filter(|_| is_named)?;
        code[opening..].starts_with('{').then_some(opening)
    };
    let opening = code.match_indices(name).find_map(body_after)?;
    let mut depth = 0;
    let length = code[opening..].find(|next| {
        depth += i32::from(next == '{') - i32::from(next == '}');
        depth == 0
    })?;
    Some(format!("{}{{\n    // {comment}\n{}", &source[..opening], &source[opening + length..]))
}
