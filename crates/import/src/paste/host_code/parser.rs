//! The parser's place in the tokens, and the small steps that its parts share. A part gives `None` if it cannot read on.

use std::ops::Range;
use std::rc::Rc;

use ndrange_compiler::lexer::{Kind, Token};

use super::lexer::HostLanguage;
use super::syntax::{Expression, Function, Name, Node};

/// Of brackets, statements and chains of operators. Deeper code is passed over.
const MAX_DEPTH: u32 = 120;

pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub language: HostLanguage,
    pub at: usize,
    pub depth: u32,
    /// All that are defined, wherever they stand.
    pub functions: Vec<Rc<Function>>,
    /// For each opening bracket, the place of its closing one or else the end. For other tokens, their own place.
    closers: Vec<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token], language: HostLanguage) -> Self {
        let mut closers = Vec::from_iter(0..tokens.len());
        let mut open = Vec::new();
        for (place, token) in tokens.iter().enumerate() {
            if let Some(kind) = ["(", "[", "{", "<<<"].iter().position(|mark| token.is(mark)) {
                closers[place] = tokens.len();
                open.push((place, kind));
            } else if let Some(&(opener, kind)) = open.last()
                && token.is([")", "]", "}", ">>>"][kind])
            {
                closers[opener] = place;
                open.pop();
            }
        }
        Self { tokens, language, at: 0, depth: 0, functions: Vec::new(), closers }
    }

    /// It is empty past the end.
    pub fn word(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |token| &token.text)
    }

    pub fn peek(&self) -> &'a str {
        self.word(self.at)
    }

    pub fn is_name(&self, place: usize) -> bool {
        self.tokens.get(place).is_some_and(|token| token.kind == Kind::Name)
    }

    pub fn take(&mut self, word: &str) -> bool {
        let found = self.peek() == word;
        self.at += usize::from(found);
        found
    }

    pub fn name(&mut self) -> Option<Name> {
        let name = self.is_name(self.at).then(|| self.tokens[self.at].text.clone())?;
        self.at += 1;
        Some(name)
    }

    pub fn closer(&self, opener: usize) -> usize {
        self.closers.get(opener).copied().unwrap_or(opener)
    }

    /// The first of `marks` from here on that is not within brackets, or else `end`.
    pub fn find(&self, marks: &[&str], end: usize) -> usize {
        let mut place = self.at;
        while place < end && !marks.contains(&self.word(place)) {
            place = self.closer(place) + 1;
        }
        place.min(end)
    }

    /// The place after `<int, 4>`, if a template's arguments start here.
    pub fn after_template(&self, start: usize) -> Option<usize> {
        let mut depth = 0;
        for place in start..(start + 60).min(self.tokens.len()) {
            match self.word(place) {
                "<" => depth += 1,
                _ if depth == 0 => return None,
                closing @ (">" | ">>" | ">>>") => depth -= closing.len() as i32,
                "," | "::" | "*" | "&" => {}
                _ if self.tokens[place].kind != Kind::Punctuator => {}
                _ => return None,
            }
            if depth <= 0 {
                return Some(place + 1).filter(|_| depth == 0);
            }
        }
        None
    }

    /// Counts one more level. `nested` takes the levels back.
    pub fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < MAX_DEPTH).then_some(())
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let found = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        found
    }

    /// `node`, as that of the tokens from `start` to here.
    pub fn since(&self, start: usize, node: Node) -> Expression {
        Expression { node, tokens: start..self.at.min(self.tokens.len()) }
    }

    pub fn pass_over(&mut self, tokens: Range<usize>) -> Expression {
        self.at = tokens.end;
        self.since(tokens.start.min(tokens.end), Node::Unread)
    }
}
