//! Source text to preprocessing tokens. It forgives what word processors and web pages do to code.

use std::rc::Rc;

use ndrange_source::{File, Line};

use crate::diagnostic::{Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// A string. Its text has its quotes, as that of a `Character` has.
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
    /// The alignment that `#pragma pack` allows the members of a struct here, or 0 for any.
    pub packing: u8,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, follows_space: true, frozen: false, packing: 0 }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub(crate) fn is_one_of(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    /// What it adds to the depth of these brackets: 1, −1 or 0.
    pub(crate) fn depth_change(&self, open: &str, close: &str) -> i32 {
        i32::from(self.is(open)) - i32::from(self.is(close))
    }
}

/// The character that was typed, before a word processor made it prettier.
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

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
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
        let source = if source.contains('\r') { &source.replace("\r\n", "\n").replace('\r', "\n") } else { source };
        for line in source.split('\n') {
            line_starts.push(text.len());
            match line.trim_end().strip_suffix('\\') {
                Some(joined) => text += joined,
                None => text.extend([line, "\n"]),
            }
        }
        Self { text, line_starts }
    }

    /// The character as the source has it. Past the end it is a newline.
    fn written(&self, index: usize) -> char {
        self.text.get(index..).and_then(|rest| rest.chars().next()).unwrap_or('\n')
    }

    /// The character in its plain form.
    fn at(&self, index: usize) -> char {
        match self.text.as_bytes().get(index) {
            Some(&byte) if byte.is_ascii() => byte.into(),
            _ => plain(self.written(index)),
        }
    }

    /// The index of the next character.
    fn after(&self, index: usize) -> usize {
        match self.text.as_bytes().get(index) {
            Some(byte) if byte.is_ascii() => index + 1,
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

    /// What starts here, and where it ends. Spaces and comments have no kind. `None` for a comment that never ends.
    fn scan(&self, start: usize) -> Option<(Option<Kind>, usize)> {
        let next = self.after(start);
        Some(match (self.at(start), self.at(next)) {
            ('\n', _) => (None, next),
            (first, _) if first.is_whitespace() => (None, self.skip(next, |_, next| next == ' ')),
            ('/', '/') => (None, self.skip(start, |_, next| next != '\n')),
            ('/', '*') => {
                let inside = start + "/*".len();
                (None, inside + self.text[inside..].find("*/")? + "*/".len())
            }
            ('0'..='9', _) | ('.', '0'..='9') => (Some(Kind::Number), self.number_end(start)),
            (first, _) if is_in_name(first) => (Some(Kind::Name), self.skip(next, |_, next| is_in_name(next))),
            (quote @ ('"' | '\''), _) => match self.closing_quote(start) {
                Some(end) => (Some(if quote == '"' { Kind::Text } else { Kind::Character }), self.after(end)),
                // A lone quote is an error only if it survives preprocessing.
                None => (Some(Kind::Punctuator), next),
            },
            _ => (Some(Kind::Punctuator), self.punctuator_end(start)),
        })
    }

    fn number_end(&self, start: usize) -> usize {
        let is_exponent_sign = |before, next| matches!((before, next), ('e' | 'E' | 'p' | 'P', '+' | '-'));
        let continues = |before, next| is_in_name(next) || next == '.' || is_exponent_sign(before, next);
        let mut end = self.skip(start, continues);
        // C++ groups digits with apostrophes.
        while self.at(end) == '\'' && self.at(self.after(end)).is_ascii_digit() && self.at(self.after(end) + 1) != '\''
        {
            end = self.skip(self.after(end), continues);
        }
        end
    }

    fn punctuator_end(&self, start: usize) -> usize {
        let next = self.after(start);
        match (self.at(start), self.at(next)) {
            ('<', '<') | ('>', '>') if self.at(start + 2) == '=' => start + 3,
            ('.', '.') if self.at(start + 2) == '.' => start + 3,
            ('<' | '>' | '=' | '!' | '+' | '-' | '*' | '/' | '%' | '&' | '^' | '|', '=') | ('-', '>') => next + 1,
            (first @ ('+' | '-' | '<' | '>' | '&' | '|' | '#'), second) if first == second => self.after(next),
            _ => next,
        }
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
                character if character == quote && (!is_straight || self.written(index) == quote) => {
                    return Some(index);
                }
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

/// Turns indices into spans. The indices must come in order, so that each character is counted once.
struct Locator<'a> {
    source: &'a Spliced,
    file: File,
    /// It counts from 0.
    line: usize,
    column: u32,
    /// The index of the character at that line and column.
    index: usize,
}

impl Locator<'_> {
    fn span_at(&mut self, index: usize) -> Span {
        while let Some(&line_start) = self.source.line_starts.get(self.line + 1)
            && line_start <= index
        {
            self.line += 1;
            self.column = 1;
            self.index = line_start;
        }
        while self.index < index {
            self.column += 1;
            self.index = self.source.after(self.index);
        }
        let number = if self.file == File::Prelude { 0 } else { self.line as u32 + 1 };
        Span { line: Line { file: self.file, number }, column: self.column }
    }
}

pub fn tokens(source: &str, file: File) -> Result<Vec<Token>> {
    let spliced = Spliced::new(source);
    let mut locator = Locator { source: &spliced, file, line: 0, column: 1, index: 0 };
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut starts_line = true;
    let mut follows_space = false;
    while start < spliced.text.len() {
        let span = locator.span_at(start);
        let Some((kind, end)) = spliced.scan(start) else {
            return span.invalid("This comment never ends. Close it with */.");
        };
        if let Some(kind) = kind {
            let text = spliced.spelling(kind, start, end);
            tokens.push(Token { kind, text, span, starts_line, follows_space, frozen: false, packing: 0 });
            starts_line = false;
        } else if spliced.at(start) == '\n' {
            starts_line = true;
        }
        follows_space = kind.is_none();
        start = end;
    }
    Ok(tokens)
}
