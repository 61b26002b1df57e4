//! Where the parser stands, and the small steps that its parts share.

use std::rc::Rc;

use ndrange_source::Line;
use ndrange_text::quoted;
use rustc_hash::FxHashMap;

use super::keywords::{is_keyword, is_type_word};
use super::namespaces::Namespaces;
use super::tree::Name;
use crate::diagnostic::{Diagnostic, MAX_ERRORS, MAX_NESTING, Result, Span};
use crate::lexer::{Kind, Token};
use crate::semantics::Semantics;

/// As much as must be known of a name to parse OpenCL C: `(name)(a, b)` reads differently for each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Value,
    VectorType,
    OtherType,
    TypeTemplate,
    FunctionTemplate,
}

/// C++ must sometimes be read twice, and nested attempts would double the work at each level.
const MAX_TOKENS_READ_AGAIN: usize = 1_000_000;

pub(super) struct Parser {
    pub tokens: Vec<Token>,
    /// The index of the next token.
    pub position: usize,
    /// How deeply the next token is nested.
    pub depth: u32,
    /// The outermost comes first.
    pub scopes: Vec<FxHashMap<Rc<str>, Meaning>>,
    pub errors: Vec<Diagnostic>,
    pub semantics: &'static Semantics,
    pub namespaces: Namespaces,
    /// Whether the next token stands among a template's arguments, where `>` ends an expression.
    pub is_in_angles: bool,
    /// The position of a `>>` whose first half has closed a list.
    pub half_closed: Option<usize>,
    tokens_read_again: usize,
}

impl Parser {
    pub fn new(tokens: Vec<Token>, semantics: &'static Semantics) -> Self {
        Self {
            tokens,
            position: 0,
            depth: 0,
            scopes: vec![FxHashMap::default()],
            errors: Vec::new(),
            semantics,
            namespaces: Namespaces::default(),
            is_in_angles: false,
            half_closed: None,
            tokens_read_again: 0,
        }
    }

    pub fn is_cpp(&self) -> bool {
        self.semantics.is_cpp
    }

    /// If `read` fails, it is as if nothing had been read.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if self.tokens_read_again >= MAX_TOKENS_READ_AGAIN {
            return None;
        }
        let start = self.position;
        let earlier_errors = self.errors.len();
        let half_closed = self.half_closed;
        let value = self.nested(read).ok();
        if value.is_none() {
            self.tokens_read_again += 1 + self.position.saturating_sub(start);
            self.position = start;
            self.half_closed = half_closed;
            self.errors.truncate(earlier_errors);
        }
        value
    }

    /// As `attempt`, at another position and without moving. It is for host code, whose errors never count.
    pub fn attempt_at<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let start = std::mem::replace(&mut self.position, position);
        let earlier_errors = self.errors.len();
        let value = self.attempt(read);
        self.position = start;
        self.errors.truncate(earlier_errors);
        value
    }

    pub fn with_angles<T>(&mut self, is_in_angles: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_angles, is_in_angles);
        let value = read(self);
        self.is_in_angles = outer;
        value
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn next(&mut self) -> Token {
        let token = self.peek().clone();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    /// Whether there is nothing more to read, or more errors than are worth showing.
    pub fn is_done(&self) -> bool {
        self.peek().kind == Kind::End || self.errors.len() > MAX_ERRORS
    }

    /// The span of the token just read.
    pub fn span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// Reads the next token if it is this one.
    pub fn take(&mut self, text: &str) -> bool {
        let is_next = self.peek().is(text);
        if is_next {
            self.position += 1;
        }
        is_next
    }

    /// Reads what `read` does if the token `start` comes first.
    pub fn optional<T>(&mut self, start: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.take(start) { Ok(Some(read(self)?)) } else { Ok(None) }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) {
            Ok(())
        } else {
            self.span().invalid(format!("A “{text}” is missing {}.", self.before()))
        }
    }

    /// Whether the next token stands on a later line than `line`, or in another file.
    pub fn is_past_line(&self, line: Line) -> bool {
        let next = self.peek().span.line;
        next.file != line.file || next.number > line.number
    }

    /// A semicolon that is missing at the end of a line spoils nothing else, so reading goes on.
    pub fn expect_semicolon(&mut self) -> Result<()> {
        match self.expect(";") {
            Err(error) if self.is_past_line(error.span.line) || self.peek().is("}") => self.errors.push(error),
            other => other?,
        }
        Ok(())
    }

    /// Where the parser stands, in the words of a message.
    pub fn before(&self) -> String {
        if self.peek().kind == Kind::End {
            "at the end".into()
        } else {
            format!("before {}", quoted(&self.peek().text))
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        let Token { kind, text, span, .. } = self.peek().clone();
        match kind {
            Kind::Name if is_keyword(&text, self.semantics) => span.invalid(format!(
                "{} is a keyword of {}. Choose another name.",
                quoted(&text),
                self.semantics.words.language
            )),
            Kind::Name => Ok(Name { text: self.next().text, span }),
            _ => self.span().invalid(format!("A name is missing {}.", self.before())),
        }
    }

    /// Reads one level deeper. Every recursion passes through here, so that none can overflow the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return self
                .span()
                .unsupported(format!("This is nested deeper than NDRange Lab's limit of {MAX_NESTING}."));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(FxHashMap::default());
        let value = read(self);
        self.scopes.pop();
        value
    }

    /// Items with commas between them, up to and with the closing bracket.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more = !self.peek().is(")");
        while has_more {
            items.push(self.with_angles(false, &mut read)?);
            has_more = self.take(",");
        }
        self.expect(")")?;
        Ok(items)
    }

    pub fn declare(&mut self, name: &Rc<str>, meaning: Meaning) {
        // C needs only what changes a meaning. C++ needs every name, to tell which namespace it belongs to.
        if (self.is_cpp() || meaning != self.meaning(name))
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.insert(name.clone(), meaning);
        }
    }

    pub fn meaning(&self, name: &Rc<str>) -> Meaning {
        let name = self.resolved(name);
        self.scopes.iter().rev().find_map(|scope| scope.get(&name)).copied().unwrap_or(Meaning::Value)
    }

    pub fn is_typedef(&self, name: &Rc<str>) -> bool {
        !matches!(self.meaning(name), Meaning::Value | Meaning::FunctionTemplate)
    }

    /// Whether a type starts so many tokens ahead.
    pub fn starts_type(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Name && (is_type_word(&token.text, self.semantics) || self.is_typedef(&token.text))
    }
}
