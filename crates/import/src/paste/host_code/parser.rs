//! The parser's position in the tokens, and the small steps that its rules share.
//!
//! A rule gives `None` if it cannot read on. What it was reading is then skipped, so the parser never fails.

use std::ops::Range;
use std::rc::Rc;

use ndrange_compiler::lexer::{Kind, Token};

use super::language::HostLanguage;
use super::syntax::{Expression, Function, Name, Node};

/// How deeply brackets, statements and chains of operators may nest. Deeper code is skipped.
const MAX_DEPTH: u32 = 120;
/// A `<` that is not closed within so many tokens is a comparison.
const LONGEST_TEMPLATE: usize = 60;
const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("<<<", ">>>")];

pub struct Parser<'a> {
    pub tokens: &'a [Token],
    pub language: HostLanguage,
    /// The index of the next token.
    pub position: usize,
    depth: u32,
    /// Every function that has been read, wherever it stands.
    pub functions: Vec<Rc<Function>>,
    /// For each opening bracket, the index of its closing one or else the end. For other tokens, their own index.
    closers: Vec<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token], language: HostLanguage) -> Self {
        let mut closers = Vec::from_iter(0..tokens.len());
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if let Some((_, closing)) = BRACKETS.iter().find(|(opening, _)| token.is(opening)) {
                closers[index] = tokens.len();
                open.push((index, closing));
            } else if let Some(&(opener, closing)) = open.last()
                && token.is(closing)
            {
                closers[opener] = index;
                open.pop();
            }
        }
        Self { tokens, language, position: 0, depth: 0, functions: Vec::new(), closers }
    }

    /// The text of a token. It is empty past the end.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    pub fn peek(&self) -> &'a str {
        self.word(self.position)
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Name)
    }

    /// The texts of some tokens.
    pub fn words(&self, indices: Range<usize>) -> Vec<&'a str> {
        indices.map(|index| self.word(index)).collect()
    }

    /// Moves past `word` if it comes next.
    pub fn take(&mut self, word: &str) -> bool {
        let is_next = self.peek() == word;
        if is_next {
            self.position += 1;
        }
        is_next
    }

    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.take(word).then_some(())
    }

    pub fn name(&mut self) -> Option<Name> {
        if !self.is_name(self.position) {
            return None;
        }
        self.position += 1;
        Some(self.tokens[self.position - 1].text.clone())
    }

    /// The index of the bracket that closes the token at `opener`. Any other token is its own closer.
    pub fn closer(&self, opener: usize) -> usize {
        self.closers.get(opener).copied().unwrap_or(opener)
    }

    /// The index of the first of `marks` from here on that is not within brackets, or else the end of the text.
    pub fn find(&self, marks: &[&str]) -> usize {
        self.find_before(marks, self.tokens.len())
    }

    /// As `find`, but it stops at `end`.
    pub fn find_before(&self, marks: &[&str], end: usize) -> usize {
        let mut index = self.position;
        while index < end && !marks.contains(&self.word(index)) {
            index = self.closer(index) + 1;
        }
        index.min(end)
    }

    /// The index after `<int, 4>`, if a template's arguments start here.
    pub fn after_template(&self, start: usize) -> Option<usize> {
        if self.word(start) != "<" {
            return None;
        }
        let mut depth = 0;
        for index in start..(start + LONGEST_TEMPLATE).min(self.tokens.len()) {
            match self.word(index) {
                "<" => depth += 1,
                closing @ (">" | ">>" | ">>>") => depth -= closing.len() as i32,
                "," | "::" | "*" | "&" => {}
                _ if self.tokens[index].kind == Kind::Punctuator => return None,
                _ => {}
            }
            if depth <= 0 {
                return (depth == 0).then_some(index + 1);
            }
        }
        None
    }

    /// Counts one more level. `nested` takes the levels back.
    pub fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < MAX_DEPTH).then_some(())
    }

    /// Runs a rule one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let outcome = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        outcome
    }

    /// The expression that the tokens from `start` to here spell.
    pub fn spanning(&self, start: usize, node: Node) -> Expression {
        Expression { node, tokens: start..self.position.min(self.tokens.len()) }
    }

    /// Moves past tokens that were not understood.
    pub fn skip(&mut self, tokens: Range<usize>) -> Expression {
        self.position = tokens.end;
        self.spanning(tokens.start.min(tokens.end), Node::Unread)
    }
}
