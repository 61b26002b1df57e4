//! What the parser knows as it reads, and the small steps that its parts share.

use std::rc::Rc;

use ndrange_text::quoted;
use rustc_hash::FxHashMap;

use super::keywords::is_keyword;
use crate::diagnostic::{MAX_NESTING, Result, Span};
use crate::ir::{Action, Block, Expression, Function, Handle, Label, Program, Statement, Variable};
use crate::lexer::{Kind, Token};
use crate::types::{Qualified, Scalar, Type};

#[derive(Clone)]
pub(super) enum Symbol {
    /// With its value, if it is a constant that is known already.
    Variable(Handle<Variable>, Option<Expression>),
    Function(Handle<Function>),
    Typedef(Qualified),
    Enumerator(Expression),
    /// A struct, union or enum, kept under "struct name".
    Tag(Type),
}

pub(super) struct Switch {
    pub(super) scalar: Scalar,
    pub(super) cases: Vec<(Option<u64>, Handle<Label>)>,
}

/// What is known within the function being read.
#[derive(Default)]
pub(super) struct Body {
    pub(super) function: Option<Handle<Function>>,
    /// Each label, where it was first named, and whether it has been placed.
    pub(super) labels: FxHashMap<Rc<str>, (Handle<Label>, Span, bool)>,
    pub(super) switches: Vec<Switch>,
    pub(super) loops: u32,
}

pub(super) struct Parser {
    pub(super) tokens: Vec<Token>,
    pub(super) at: usize,
    pub(super) depth: u32,
    /// Within the operand of `&`.
    pub(super) takes_address: bool,
    pub(super) scopes: Vec<FxHashMap<Rc<str>, Symbol>>,
    pub(super) program: Program,
    /// Where statements go.
    pub(super) block: Block,
    pub(super) body: Body,
}

impl Parser {
    pub(super) fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn next(&mut self) -> Token {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    /// Of the token just read, which is where an error in what was read belongs.
    pub(super) fn span(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span
    }

    pub(super) fn take(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) {
            Ok(())
        } else {
            self.span().invalid(format!("A “{text}” is missing {}.", self.before()))
        }
    }

    pub(super) fn before(&self) -> String {
        if self.peek().kind == Kind::End {
            "at the end".into()
        } else {
            format!("before {}", quoted(&self.peek().text))
        }
    }

    pub(super) fn name(&mut self) -> Result<Rc<str>> {
        match self.peek().kind {
            Kind::Name if !is_keyword(&self.peek().text) => Ok(self.next().text),
            Kind::Name => self
                .peek()
                .span
                .invalid(format!("{} is a keyword of OpenCL C. Choose another name.", quoted(&self.peek().text))),
            _ => self.span().invalid(format!("A name is missing {}.", self.before())),
        }
    }

    /// The `tile` of `tile[y][`, given the place of the last bracket.
    pub(super) fn name_before(&self, bracket: usize) -> Rc<str> {
        let mut depth = 0;
        let name = self.tokens[..bracket].iter().rev().find(|token| {
            depth += i32::from(token.is("]")) - i32::from(token.is("["));
            depth == 0 && token.kind == Kind::Name
        });
        name.map_or_else(Rc::default, |name| name.text.clone())
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return self.span().unsupported(format!("This is nested deeper than this page's limit of {MAX_NESTING}."));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(FxHashMap::default());
        let value = read(self);
        for symbol in self.scopes.pop().into_iter().flat_map(FxHashMap::into_values) {
            if let Symbol::Variable(variable, _) = symbol {
                self.program.variables[variable].lines[1] = self.span().line;
            }
        }
        value
    }

    /// Collects the statements that `read` makes, instead of adding them to the present block.
    pub(super) fn apart<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let value = read(self);
        Ok((std::mem::replace(&mut self.block, outer), value?))
    }

    pub(super) fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span().line, action });
    }

    pub(super) fn look_up(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn declare(&mut self, name: Rc<str>, symbol: Symbol) -> Result<()> {
        let is_typedef = matches!(symbol, Symbol::Typedef(_));
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.clone(), symbol)) {
            Some(Symbol::Typedef(_)) if is_typedef => Ok(()),
            Some(_) => self
                .span()
                .invalid(format!("{} is declared twice. Rename one, or leave the type off the second.", quoted(&name))),
            None => Ok(()),
        }
    }

    pub(super) fn variable(&mut self, name: &str, of: Qualified) -> Handle<Variable> {
        let lines = [self.span().line, u32::MAX];
        self.program.variables.add(Variable { name: name.into(), of, address_taken: false, lines })
    }

    pub(super) fn label(&mut self) -> Handle<Label> {
        self.program.labels.add(Label)
    }
}
