//! Host code to tokens. It never fails, and no string or comment is ever taken for code.

use ndrange_compiler::Span;
use ndrange_compiler::lexer::{Kind, Token};
use ndrange_source::Line;
use ndrange_text::comment_length;

use super::language::HostLanguage;
use super::strings::string_literal;

/// Those of several characters, with the longer ones first.
const PUNCTUATORS: &str =
    "<<< >>> <<= >>= === !== **= //= ... :: -> => ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ** // ##";

/// Text that has any of these, and is not plainly Python or JavaScript, is read as C.
const SIGNS_OF_C: [&str; 5] =
    ["<<<", "clEnqueueNDRangeKernel", "enqueueNDRangeKernel", "EnqueueArgs", "workgroup_size"];

pub fn language_of(text: &str) -> HostLanguage {
    // Python's rules serve for a first look, since they know the strings in which Python keeps its kernels.
    let tokens = tokens(text, HostLanguage::Python);
    let has_any = |words: &[&str]| tokens.iter().any(|token| words.contains(&&*token.text));
    let lines = lines_of(&tokens);
    let lines_with_semicolon = lines.iter().filter(|line| line[line.len() - 1].is(";")).count();
    let has_few_semicolons = 5 * lines_with_semicolon < lines.len();
    let declares_variables = lines.iter().any(|line| ["const", "let", "var"].contains(&&*line[0].text));
    if has_any(&["dispatchWorkgroups"]) {
        HostLanguage::JavaScript
    } else if has_any(&["import", "def"]) && has_few_semicolons {
        HostLanguage::Python
    } else if has_any(&SIGNS_OF_C) {
        HostLanguage::C
    } else if has_any(&["None"]) || (lines_with_semicolon == 0 && !declares_variables) {
        HostLanguage::Python
    } else {
        HostLanguage::C
    }
}

/// No line is empty.
pub fn lines_of(tokens: &[Token]) -> Vec<&[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line).collect()
}

/// What a string token holds. The quote before it keeps it from passing for any other token.
pub fn text_of(token: &Token) -> Option<&str> {
    if token.kind == Kind::Text { token.text.strip_prefix('"') } else { None }
}

/// Columns count bytes. `text` has only `\n` as its line break.
pub fn tokens(text: &str, language: HostLanguage) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line = 1;
    let mut line_start = 0;
    let mut starts_line = true;
    let mut follows_space = false;
    while start < text.len() {
        let rest = &text[start..];
        let length = if let Some(length) = space_length(rest, language) {
            starts_line |= rest.starts_with('\n');
            follows_space = true;
            length
        } else {
            let span = Span { line: Line::in_main(line), column: (start - line_start) as u32 + 1 };
            let (token, length) = first_token(rest, span, language);
            tokens.push(Token { starts_line, follows_space, ..token });
            starts_line = false;
            follows_space = false;
            length
        };
        for (offset, _) in rest[..length].match_indices('\n') {
            line += 1;
            line_start = start + offset + 1;
        }
        start += length;
    }
    tokens
}

/// The bytes in the space, the comment or the escaped line break that starts `text`.
fn space_length(text: &str, language: HostLanguage) -> Option<usize> {
    let is_python = language == HostLanguage::Python;
    match text.chars().next()? {
        '\\' if text[1..].trim_start_matches([' ', '\t']).starts_with('\n') => Some(text.find('\n')? + 1),
        '#' if is_python => Some(length_while(text, |next| next != '\n')),
        '/' if !is_python => comment_length(text),
        first => first.is_whitespace().then_some(first.len_utf8()),
    }
}

/// The token that starts `text`, and the bytes that it takes.
fn first_token(text: &str, span: Span, language: HostLanguage) -> (Token, usize) {
    if let Some((contents, length)) = string_literal(text, language) {
        return (Token::new(Kind::Text, &format!("\"{contents}"), span), length);
    }
    let starts_number = text.strip_prefix('.').unwrap_or(text).starts_with(|next: char| next.is_ascii_digit());
    let (kind, length) = if starts_number {
        (Kind::Number, number_length(text))
    } else if text.starts_with(is_in_name) {
        (Kind::Name, length_while(text, is_in_name))
    } else {
        (Kind::Punctuator, punctuator_length(text, language))
    };
    (Token::new(kind, &text[..length], span), length)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn length_while(text: &str, belongs: fn(char) -> bool) -> usize {
    text.find(|next| !belongs(next)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let length = length_while(text, |next| is_in_name(next) || next == '.' || next == '\'');
    let (number, rest) = text.split_at(length);
    let has_exponent = number.ends_with(['e', 'E']) && !number.starts_with("0x");
    match rest.strip_prefix(['+', '-']) {
        Some(exponent) if has_exponent => length + 1 + length_while(exponent, is_in_name),
        _ => length,
    }
}

fn punctuator_length(text: &str, language: HostLanguage) -> usize {
    // In C, `**` is two stars.
    let is_in_language = |punctuator: &str| language != HostLanguage::C || !punctuator.starts_with("**");
    match PUNCTUATORS.split(' ').find(|punctuator| text.starts_with(punctuator) && is_in_language(punctuator)) {
        Some(punctuator) => punctuator.len(),
        None => text.chars().next().map_or(1, char::len_utf8),
    }
}
