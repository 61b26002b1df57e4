//! Parses, checks and lowers in one pass, since C needs declarations before their uses anyway.

mod calls;
mod declarations;
mod expressions;
mod images;
mod initializers;
mod literals;
mod memory_calls;
mod operators;
mod specifiers;
mod statements;
mod values;

pub use images::NO_IMAGES;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ir::{Action, Block, Expression, FunctionId, LabelId, Program, Statement, Variable, VariableId};
use super::lexer::{Kind, Token};
use super::preprocessor::Preprocessed;
use super::types::{Qualified, Scalar, Type};
use super::{Diagnostic, MAX_NESTING, Result, Severity, Span};
use crate::text::quoted;

const UNDECLARED: &str = " is not declared.";

#[derive(Clone)]
enum Symbol {
    /// With its value, if it is a constant that is known already.
    Variable(VariableId, Option<Expression>),
    Function(FunctionId),
    Typedef(Qualified),
    Enumerator(Expression),
    /// A struct, union or enum, kept under "struct name".
    Tag(Type),
}

struct Switch {
    scalar: Scalar,
    cases: Vec<(Option<u64>, LabelId)>,
}

/// What is known within the function being read.
#[derive(Default)]
struct Body {
    function: Option<FunctionId>,
    /// Each label, where it was first named, and whether it has been placed.
    labels: FxHashMap<Rc<str>, (LabelId, Span, bool)>,
    switches: Vec<Switch>,
    loops: u32,
}

struct Parser {
    tokens: Vec<Token>,
    at: usize,
    depth: u32,
    /// Within the operand of `&`.
    takes_address: bool,
    scopes: Vec<FxHashMap<Rc<str>, Symbol>>,
    program: Program,
    /// Where statements go.
    block: Block,
    body: Body,
}

pub fn parse(Preprocessed { mut tokens, double_literals }: Preprocessed) -> Result<Program> {
    let image_kernels = images::leave_out(&mut tokens);
    let note = |(name, span): &(Rc<str>, Span)| Diagnostic {
        severity: Severity::Note,
        span: *span,
        message: format!("{} cannot run here. {NO_IMAGES}", quoted(name)),
    };
    let notes = image_kernels.iter().map(note).collect();
    let scopes = vec![FxHashMap::default()];
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        takes_address: false,
        scopes,
        program: Program { double_literals, notes, image_kernels, ..Program::default() },
        block: Vec::new(),
        body: Body::default(),
    };
    while parser.peek().kind != Kind::End {
        if !parser.take(";") {
            parser.declaration()?;
        }
    }
    parser.program.constants.append(&mut parser.block);
    check_calls(&parser.program)?;
    Ok(parser.program)
}

/// The name that an error reports as undeclared.
pub fn undeclared_name(error: &Diagnostic) -> Option<String> {
    Some(error.message.split_once(UNDECLARED)?.0.trim_matches(['“', '”']).into())
}

/// Every function that is called must have a body, and none may call itself.
fn check_calls(program: &Program) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; program.functions.len()];
    for root in 0..program.functions.len() {
        let mut path = vec![(root, 0)];
        while let Some((caller, next)) = path.pop() {
            let Some(&(callee, span)) = program.functions[caller].calls.get(next) else {
                states[caller] = State::Done;
                continue;
            };
            states[caller] = State::Open;
            path.push((caller, next + 1));
            let function = &program.functions[callee];
            match states[callee] {
                _ if function.body.is_none() => {
                    return span.invalid(format!("{} is declared, but has no body.", quoted(&function.name)));
                }
                State::Open => {
                    return span.invalid(format!(
                        "OpenCL has no recursion, and this calls {} again. Use a loop.",
                        quoted(&function.name)
                    ));
                }
                State::New => path.push((callee, 0)),
                State::Done => {}
            }
        }
    }
    Ok(())
}

impl Parser {
    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    /// Of the token just read, which is where an error in what was read belongs.
    fn span(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) {
            Ok(())
        } else {
            self.span().invalid(format!("A “{text}” is missing {}.", self.before()))
        }
    }

    fn before(&self) -> String {
        if self.peek().kind == Kind::End {
            "at the end".into()
        } else {
            format!("before {}", quoted(&self.peek().text))
        }
    }

    fn name(&mut self) -> Result<Rc<str>> {
        match self.peek().kind {
            Kind::Name if !specifiers::is_keyword(&self.peek().text) => Ok(self.next().text),
            Kind::Name => self
                .peek()
                .span
                .invalid(format!("{} is a keyword of OpenCL C. Choose another name.", quoted(&self.peek().text))),
            _ => self.span().invalid(format!("A name is missing {}.", self.before())),
        }
    }

    /// The `tile` of `tile[y][`, given the place of the last bracket.
    fn name_before(&self, bracket: usize) -> Rc<str> {
        let mut depth = 0;
        let name = self.tokens[..bracket].iter().rev().find(|token| {
            depth += i32::from(token.is("]")) - i32::from(token.is("["));
            depth == 0 && token.kind == Kind::Name
        });
        name.map_or_else(Rc::default, |name| name.text.clone())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return self.span().unsupported(format!("This is nested deeper than this page's limit of {MAX_NESTING}."));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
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
    fn apart<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let value = read(self);
        Ok((std::mem::replace(&mut self.block, outer), value?))
    }

    fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span().line, action });
    }

    fn look_up(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn declare(&mut self, name: Rc<str>, symbol: Symbol) -> Result<()> {
        let is_typedef = matches!(symbol, Symbol::Typedef(_));
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.clone(), symbol)) {
            Some(Symbol::Typedef(_)) if is_typedef => Ok(()),
            Some(_) => self
                .span()
                .invalid(format!("{} is declared twice. Rename one, or leave the type off the second.", quoted(&name))),
            None => Ok(()),
        }
    }

    fn variable(&mut self, name: &str, of: Qualified) -> VariableId {
        let lines = [self.span().line, u32::MAX];
        self.program.variables.push(Variable { name: name.into(), of, address_taken: false, lines });
        self.program.variables.len() - 1
    }

    fn label(&mut self) -> LabelId {
        self.program.label_count += 1;
        self.program.label_count - 1
    }
}
