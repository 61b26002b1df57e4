//! Code as chats and forums quote it.

/// The code within Markdown's fences, with its lines in their places. A text without fences stays as it is.
pub fn without_fences(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    if !text.lines().any(is_fence) {
        return text.into();
    }
    let mut code = String::new();
    let mut is_inside = false;
    for line in text.split_inclusive('\n') {
        if is_fence(line) {
            is_inside = !is_inside;
        }
        code += if is_inside && !is_fence(line) { line } else { "\n" };
    }
    code
}
