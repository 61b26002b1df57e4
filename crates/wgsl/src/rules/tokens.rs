//! A shader's tokens, for the rules whose evidence naga's module no longer holds.

use crate::lines::comment_length;

/// Longer ones come before those that they start with.
const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "->", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// `(`, `[`, or the `<` of a template list.
    Opening,
    Closing,
    Symbol,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

/// It finds template lists as WGSL's specification does: a `<` after a name opens one if a `>` closes it in time.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::<Token>::new();
    // The index and the depth of each `<` that may yet open a template list.
    let mut candidates = Vec::<(usize, i32)>::new();
    let mut depth = 0;
    let mut offset = 0;
    while let Some(next) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if next.is_whitespace() || comment_length(rest).is_some() {
            offset += comment_length(rest).unwrap_or(next.len_utf8());
            continue;
        }
        let (kind, length) = if is_in_word(next) {
            (Kind::Word, word_length(rest))
        } else if next == '>'
            && let Some((opening, _)) = candidates.pop_if(|(_, opened_at)| *opened_at == depth)
        {
            tokens[opening].kind = Kind::Opening;
            (Kind::Closing, 1)
        } else if matches!(next, '(' | '[') {
            (Kind::Opening, 1)
        } else if matches!(next, ')' | ']') {
            (Kind::Closing, 1)
        } else {
            (Kind::Symbol, LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |long| long.len()))
        };
        let token = Token { kind, text: &rest[..length], offset };
        match token.text {
            "<" if tokens.last().is_some_and(is_name) => candidates.push((tokens.len(), depth)),
            "(" | "[" => depth += 1,
            ")" | "]" | "&&" | "||" => {
                while candidates.pop_if(|(_, opened_at)| *opened_at >= depth).is_some() {}
                depth -= i32::from(kind == Kind::Closing);
            }
            "=" | ";" | "{" | ":" => candidates.clear(),
            _ => {}
        }
        tokens.push(token);
        offset += length;
    }
    tokens
}

fn is_in_word(character: char) -> bool {
    character == '_' || !(character.is_ascii_punctuation() || character.is_whitespace())
}

fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word && !token.text.starts_with(|first: char| first.is_ascii_digit())
}

/// A number takes its point and the sign of its exponent with it.
fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let exponent = if text.starts_with("0x") || text.starts_with("0X") { 'p' } else { 'e' };
    let mut previous = ' ';
    for (offset, next) in text.char_indices() {
        let is_sign = matches!(next, '+' | '-') && previous.to_ascii_lowercase() == exponent;
        if !(is_in_word(next) || (is_number && (next == '.' || is_sign))) {
            return offset;
        }
        previous = next;
    }
    text.len()
}
