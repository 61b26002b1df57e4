//! Source text to preprocessing tokens. It forgives what word processors and web pages do to code.

use std::rc::Rc;

use ndrange_source::{File, Line};

use crate::diagnostic::{Result, Span};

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

/// A source after joining the lines that end in a backslash. Indices count its bytes.
struct Spliced {
    text: String,
    /// Where each line of the source starts.
    line_starts: Vec<usize>,
}

impl Spliced {
    fn new(source: &str) -> Self {
        let mut text = String::with_capacity(source.len() + 1);
        let mut line_starts = Vec::new();
        let unified = source.contains('\r').then(|| source.replace("\r\n", "\n").replace('\r', "\n"));
        for line in unified.as_deref().unwrap_or(source).split('\n') {
            line_starts.push(text.len());
            match line.trim_end().strip_suffix('\\') {
                Some(joined) => text += joined,
                None => text.extend([line, "\n"]),
            }
        }
        Self { text, line_starts }
    }

    fn written(&self, index: usize) -> char {
        self.text.get(index..).and_then(|rest| rest.chars().next()).unwrap_or('\n')
    }

    fn at(&self, index: usize) -> char {
        match self.text.as_bytes().get(index) {
            Some(&byte @ ..0x80) => byte.into(),
            _ => plain(self.written(index)),
        }
    }

    fn after(&self, index: usize) -> usize {
        match self.text.as_bytes().get(index) {
            Some(..0x80) => index + 1,
            _ => index + self.written(index).len_utf8(),
        }
    }

    /// The first index at which `continues` fails. It is given the character before, too.
    fn skip(&self, mut index: usize, continues: impl Fn(char, char) -> bool) -> usize {
        let mut before = ' ';
        while index < self.text.len() && continues(before, self.at(index)) {
            before = self.at(index);
            index = self.after(index);
        }
        index
    }

    /// What starts here, and where it ends. Spaces and comments have no kind, and an open comment has no end.
    fn scan(&self, start: usize) -> Option<(Option<Kind>, usize)> {
        let in_name = |next: char| next.is_alphanumeric() || next == '_';
        let next = self.after(start);
        Some(match (self.at(start), self.at(next)) {
            ('\n', _) => (None, next),
            (first, _) if first.is_whitespace() => (None, self.skip(next, |_, next| next == ' ')),
            ('/', '/') => (None, self.skip(start, |_, next| next != '\n')),
            ('/', '*') => (None, start + 4 + self.text[start + 2..].find("*/")?),
            ('0'..='9', _) | ('.', '0'..='9') => {
                let is_exponent = |before, next| matches!((before, next), ('e' | 'E' | 'p' | 'P', '+' | '-'));
                let continues = |before, next| in_name(next) || next == '.' || is_exponent(before, next);
                let mut end = self.skip(start, continues);
                // C++ groups digits with apostrophes.
                while self.at(end) == '\''
                    && self.at(self.after(end)).is_ascii_digit()
                    && self.at(self.after(end) + 1) != '\''
                {
                    end = self.skip(self.after(end), continues);
                }
                (Some(Kind::Number), end)
            }
            (first, _) if in_name(first) => (Some(Kind::Name), self.skip(next, |_, next| in_name(next))),
            (quote @ ('"' | '\''), _) => match self.closing_quote(start) {
                Some(end) => (Some(if quote == '"' { Kind::Text } else { Kind::Character }), self.after(end)),
                // A lone quote is an error only if it survives preprocessing.
                None => (Some(Kind::Punctuator), next),
            },
            (first @ ('<' | '>'), second) if first == second && self.at(start + 2) == '=' => {
                (Some(Kind::Punctuator), start + 3)
            }
            ('.', '.') if self.at(start + 2) == '.' => (Some(Kind::Punctuator), start + 3),
            ('<' | '>' | '=' | '!' | '+' | '-' | '*' | '/' | '%' | '&' | '^' | '|', '=') | ('-', '>') => {
                (Some(Kind::Punctuator), next + 1)
            }
            (first @ ('+' | '-' | '<' | '>' | '&' | '|' | '#'), second) if first == second => {
                (Some(Kind::Punctuator), self.after(next))
            }
            _ => (Some(Kind::Punctuator), next),
        })
    }

    /// Inside straight quotes, a curly one is only a character.
    fn closing_quote(&self, start: usize) -> Option<usize> {
        let quote = self.at(start);
        let mut index = self.after(start);
        let is_straight = self.written(start) == quote;
        loop {
            match self.at(index) {
                '\n' => return None,
                '\\' => index += 1,
                found if found == quote && (!is_straight || self.written(index) == quote) => return Some(index),
                _ => {}
            }
            index = self.after(index);
        }
    }

    fn spelling(&self, kind: Kind, start: usize, end: usize) -> Rc<str> {
        let written = &self.text[start..end];
        let quote = self.at(start);
        match kind {
            Kind::Number => as_plain(written).replace('\'', "").into(),
            _ if written.is_ascii() => written.into(),
            Kind::Text | Kind::Character => {
                let last = written.char_indices().next_back().map_or(0, |(last, _)| start + last);
                format!("{quote}{}{quote}", &self.text[self.after(start)..last]).into()
            }
            _ => written.chars().map(plain).collect::<String>().into(),
        }
    }
}

pub fn tokens(source: &str, file: File) -> Result<Vec<Token>> {
    let spliced = Spliced::new(source);
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut starts_line = true;
    let mut follows_space = false;
    let mut line = 0;
    let mut column = 1;
    let mut counted = 0;
    while start < spliced.text.len() {
        while let Some(&next) = spliced.line_starts.get(line + 1).filter(|&&next| next <= start) {
            line = line + 1;
            column = 1;
            counted = next;
        }
        while counted < start {
            column = column + 1;
            counted = spliced.after(counted);
        }
        let number = if file == File::Prelude { 0 } else { line as u32 + 1 };
        let span = Span { line: Line { file, number }, column };
        let Some((kind, end)) = spliced.scan(start) else {
            return span.invalid("This comment never ends. Close it with */.");
        };
        if let Some(kind) = kind {
            let text = spliced.spelling(kind, start, end);
            tokens.push(Token { kind, text, span, starts_line, follows_space, frozen: false });
        }
        starts_line = kind.is_none() && (starts_line || spliced.at(start) == '\n');
        start = end;
        follows_space = kind.is_none();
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
