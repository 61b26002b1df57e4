//! The kernels that a source seems to have. A title or a paste is not worth a compilation.

use std::collections::BTreeSet;

use ndrange_text::without_comments;

/// Each of these words starts a kernel in its language. `compute` is WGSL's `@compute`.
const MARKS: [&str; 4] = ["kernel", "__kernel", "__global__", "compute"];
/// A head is looked for within so many bytes of its mark.
const LONGEST_HEAD: usize = 2000;

#[derive(Debug, PartialEq, Eq)]
pub struct KernelHead {
    pub name: String,
    /// All that comes before its body, without the spaces.
    text: String,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn kernel_heads(source: &str) -> Vec<KernelHead> {
    let code = without_comments(source);
    let mut heads = Vec::new();
    let mut offset = 0;
    for word in code.split_inclusive(|letter| !is_in_name(letter)) {
        offset += word.len();
        if MARKS.contains(&word.trim_end())
            && let Some(head) = head_starting(&code[offset..])
        {
            heads.push(head);
        }
    }
    heads
}

/// Whether a piece of a source has a kernel's whole head, with or without the brace that follows it.
pub fn has_kernel_head(piece: &str) -> bool {
    !kernel_heads(&format!("{piece}\n{{")).is_empty()
}

fn head_starting(code: &str) -> Option<KernelHead> {
    let end = code.bytes().take(LONGEST_HEAD).position(|byte| byte == b'{' || byte == b';')?;
    let text = &code[..end];
    // The parameters are in the first brackets that belong to no attribute.
    let mut depth = 0;
    for (index, letter) in text.char_indices() {
        if letter == '(' && depth == 0 {
            let before = text[..index].trim_end();
            let before_name = before.trim_end_matches(is_in_name);
            let name = &before[before_name.len()..];
            if !name.is_empty() && !name.starts_with("__") && !before_name.ends_with('@') {
                return Some(KernelHead { name: name.into(), text: text.split_whitespace().collect() });
            }
        }
        match letter {
            '(' => depth += 1,
            ')' => depth -= 1,
            '=' => return None,
            _ => {}
        }
    }
    None
}

/// Whether more than half of the statements of `other` are in `source` too.
pub fn has_most_statements_of(source: &str, other: &str) -> bool {
    let statements = statements_in(source);
    let others = statements_in(other);
    2 * others.iter().filter(|statement| statements.contains(*statement)).count() > others.len()
}

/// Each without its spaces.
fn statements_in(source: &str) -> BTreeSet<String> {
    let mut statements = BTreeSet::new();
    for statement in without_comments(source).split([';', '{', '}']) {
        statements.insert(statement.split_whitespace().collect());
    }
    statements.remove("");
    statements
}
