//! Source text to preprocessing tokens. It forgives what word processors and web pages do to code.

use std::rc::Rc;

use super::{Result, Span};

const PUNCTUATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "^=", "|=", "##",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// With its quotes, like `Character`.
    Text,
    Character,
    Punctuator,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// A macro's name within its own expansion, which is never expanded again.
    pub frozen: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, follows_space: true, frozen: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// Each character with its place, after joining lines that end in a backslash.
fn characters(source: &str, first_line: u32) -> Vec<(char, Span)> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut characters = Vec::with_capacity(source.len());
    for (number, line) in (0..).zip(source.split('\n')) {
        let joined = line.trim_end().strip_suffix('\\');
        let text = joined.unwrap_or(line).chars().chain(joined.is_none().then_some('\n'));
        let line = if first_line == 0 { 0 } else { first_line + number };
        characters.extend((1..).zip(text).map(|(column, next)| (next, Span { line, column })));
    }
    characters
}

fn plain(character: char) -> char {
    match character {
        '“' | '”' | '„' => '"',
        '‘' | '’' => '\'',
        '–' | '—' | '−' => '-',
        '\u{feff}' | '\u{200b}' => ' ',
        _ => character,
    }
}

/// With the marks that word processors put in turned back, as a real compiler needs them.
pub fn as_plain(text: &str) -> String {
    text.chars().map(plain).map(|next| if next.is_whitespace() && !next.is_ascii() { ' ' } else { next }).collect()
}

pub fn tokens(source: &str, first_line: u32) -> Result<Vec<Token>> {
    let characters = characters(source, first_line);
    let at = |index: usize| characters.get(index).map_or('\n', |(next, _)| plain(*next));
    let until = |from: usize, stop: &dyn Fn(usize) -> bool| {
        (from..characters.len()).find(|&index| stop(index)).unwrap_or(characters.len())
    };
    let in_name = |next: char| next.is_alphanumeric() || next == '_';
    let (mut tokens, mut start, mut starts_line, mut follows_space) = (Vec::new(), 0, true, false);
    while let Some(&(written, span)) = characters.get(start) {
        let (kind, end) = match (at(start), at(start + 1)) {
            (first, _) if first.is_whitespace() => {
                starts_line |= first == '\n';
                (None, start + 1)
            }
            ('/', '/') => (None, until(start, &|index| at(index) == '\n')),
            ('/', '*') => match until(start + 2, &|index| at(index) == '*' && at(index + 1) == '/') {
                end if end == characters.len() => return span.invalid("This comment never ends. Close it with */."),
                end => (None, end + 2),
            },
            (first, second) if first.is_ascii_digit() || (first == '.' && second.is_ascii_digit()) => {
                let continues = |index| {
                    in_name(at(index))
                        || at(index) == '.'
                        || ("+-".contains(at(index)) && "eEpP".contains(at(index - 1)))
                };
                (Some(Kind::Number), until(start + 1, &|index| !continues(index)))
            }
            (first, _) if in_name(first) => (Some(Kind::Name), until(start, &|index| !in_name(at(index)))),
            (quote @ ('"' | '\''), _) => {
                // Inside straight quotes, a curly one is only a character.
                let closes = |index: usize| at(index) == quote && (written != quote || characters[index].0 == quote);
                let mut end = start + 1;
                while at(end) != '\n' && !closes(end) {
                    end += 1 + usize::from(at(end) == '\\');
                }
                // A lone quote is an error only if it survives preprocessing.
                match (at(end), quote) {
                    ('\n', _) => (Some(Kind::Punctuator), start + 1),
                    (_, '"') => (Some(Kind::Text), end + 1),
                    _ => (Some(Kind::Character), end + 1),
                }
            }
            (_, second) if !matches!(second, '<' | '>' | '.' | '=' | '-' | '+' | '&' | '|' | '#') => {
                (Some(Kind::Punctuator), start + 1)
            }
            _ => {
                let long =
                    PUNCTUATORS.iter().find(|text| (start..).zip(text.chars()).all(|(index, next)| at(index) == next));
                (Some(Kind::Punctuator), start + long.map_or(1, |text| text.len()))
            }
        };
        if let Some(kind) = kind {
            let quoted = |index| matches!(kind, Kind::Text | Kind::Character) && index != start && index + 1 != end;
            let text: String =
                (start..end).map(|index| if quoted(index) { characters[index].0 } else { at(index) }).collect();
            tokens.push(Token { starts_line, follows_space, ..Token::new(kind, &text, span) });
            starts_line = false;
        }
        (start, follows_space) = (end, kind.is_none());
    }
    Ok(tokens)
}

/// The bytes of a string or character literal.
pub fn unescaped(literal: &str) -> Vec<u8> {
    let mut rest = &literal.as_bytes()[1..literal.len() - 1];
    let mut bytes = Vec::new();
    while let Some(&first) = rest.split_off_first() {
        let digits = |rest: &mut &[u8], radix: u32, most: usize| {
            let values: Vec<_> = rest.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix)).collect();
            *rest = &rest[values.len()..];
            values.into_iter().fold(0, |value, digit| value * radix + digit) as u8
        };
        bytes.push(match (first, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => digits(&mut rest, 8, 3),
            (b'\\', Some(&letter)) => {
                rest = &rest[1..];
                match b"abtnvfr".iter().position(|&known| known == letter) {
                    Some(place) => 7 + place as u8,
                    None if letter == b'x' => digits(&mut rest, 16, 2),
                    None => letter,
                }
            }
            _ => first,
        });
    }
    bytes
}

/// An integer literal's value, whether it is decimal, and its suffix in lower case.
pub fn integer(text: &str) -> Option<(u64, bool, String)> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (body, radix) = match digits.split_at_checked(2) {
        Some(("0x", body)) => (body, 16),
        Some(("0b", body)) => (body, 2),
        _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    Some((u64::from_str_radix(body, radix).ok()?, radix == 10, text[digits.len()..].into()))
}
