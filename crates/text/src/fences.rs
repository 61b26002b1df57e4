//! Code as chats and forums quote it.

/// The code within Markdown's fences, with its lines in their places. A text without fences stays as it is.
pub fn without_fences(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut is_inside = !text.lines().any(is_fence);
    let keep = |line| {
        is_inside ^= is_fence(line);
        if is_inside && !is_fence(line) { line } else { "\n" }
    };
    text.split_inclusive('\n').map(keep).collect()
}
