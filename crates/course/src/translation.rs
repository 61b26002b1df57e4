//! Puts a teacher's text into another API's words, for an exercise that gives no text of its own in that language.
//!
//! The product's own sentences never come this way. They are written with `Terms` from the start.

use ndrange_text::{Terms, capitalised};

/// `text` with the words of `terms` in place of OpenCL's.
pub fn translated(text: &str, terms: &Terms) -> String {
    if *terms == Terms::OPENCL {
        return text.into();
    }
    let mut result = String::new();
    let mut rest = text;
    let mut is_in_code = false;
    while let Some(next) = rest.chars().next() {
        // Code and the keys of markup stay as they are.
        let starts_word = !result.ends_with(|last: char| last.is_alphanumeric() || "_-«".contains(last));
        if starts_word
            && !is_in_code
            && let Some((length, term)) = term_at_start(rest, terms)
        {
            let term = if next.is_uppercase() { capitalised(term) } else { term.into() };
            suit_article(&mut result, &term);
            result += &term;
            rest = &rest[length..];
        } else {
            if next == '`' {
                is_in_code = !is_in_code;
            }
            result.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    result
}

/// The length of the OpenCL term that `text` starts with, without a plural's ending, and the term to put there.
fn term_at_start(text: &str, terms: &Terms) -> Option<(usize, &'static str)> {
    let opencl = Terms::OPENCL;
    let pairs = [
        (opencl.work_item, terms.work_item),
        (opencl.item, terms.item),
        (opencl.group, terms.group),
        (opencl.subgroup, terms.subgroup),
        (opencl.local_memory, terms.local_memory),
        (opencl.local_size, terms.local_size),
    ];
    for (original, replacement) in pairs {
        let Some((start, rest)) = text.split_at_checked(original.len()) else { continue };
        let word_goes_on = rest.strip_prefix('s').unwrap_or(rest).starts_with(char::is_alphanumeric);
        if start.eq_ignore_ascii_case(original) && !word_goes_on {
            return Some((original.len(), replacement));
        }
    }
    None
}

/// If `text` ends in an indefinite article, that is made to suit `next_word`.
fn suit_article(text: &mut String, next_word: &str) {
    let last_word = text.strip_suffix(' ').and_then(|words| words.rsplit(' ').next()).unwrap_or_default();
    if ["a", "an", "A", "An"].contains(&last_word) {
        // Its first letter stays, whatever its case.
        text.truncate(text.len() - last_word.len());
        *text += if next_word.starts_with(['a', 'e', 'i', 'o', 'u']) { "n " } else { " " };
    }
}
