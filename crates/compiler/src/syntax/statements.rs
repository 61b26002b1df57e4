//! The grammar of statements.

use ndrange_text::quoted;

use super::keywords::{is_keyword, without_underscores};
use super::parser::Parser;
use super::recovery::Labels;
use super::tree::{Block, Expression, Label, Statement, StatementForm};
use crate::diagnostic::Result;
use crate::lexer::{Kind, Token};
use crate::semantics::Library;

impl Parser {
    /// Up to and with the closing brace. A kernel cannot stand in a block, so one shows that the brace is missing.
    pub(super) fn block(&mut self) -> Block {
        let mut statements = Vec::new();

        while !(self.is_done() || self.peek().is("}") || self.starts_kernel()) {
            statements.push(self.statement());
        }
        if let Err(error) = self.expect("}") {
            self.errors.push(error);
        }
        Block { statements, end: self.span() }
    }

    fn starts_kernel(&self) -> bool {
        match self.semantics.library {
            Library::OpenCl => without_underscores(&self.peek().text) == "kernel" && self.starts_type(1),
            Library::Cuda => self.peek().is("__global__"),
        }
    }

    fn statement(&mut self) -> Statement {
        self.recovering(|parser| {
            parser.attributes(&mut Vec::new())?;
            let labels = parser.labels()?;
            let form = if !labels.is_empty() && parser.peek().is("}") {
                StatementForm::Empty
            } else {
                parser.statement_form()?
            };
            Ok((labels, form))
        })
    }

    /// The body of an `if`, an `else`, a loop or a `switch`.
    fn branch(&mut self) -> Result<Statement> {
        if self.peek().is("}") {
            return self.span().invalid("A statement is missing before “}”.");
        }
        Ok(self.scoped(Self::statement))
    }

    fn labels(&mut self) -> Result<Labels> {
        let mut labels = Vec::new();
        loop {
            let span = self.peek().span;
            let label = if self.take("case") {
                Label::Case(self.conditional()?)
            } else if self.take("default") {
                Label::Default
            } else if self.peek().kind == Kind::Name && self.ahead(1).is(":") {
                Label::Named(self.name()?.text)
            } else {
                return Ok(labels);
            };
            self.expect(":")?;
            labels.push((span, label));
        }
    }

    fn statement_form(&mut self) -> Result<StatementForm> {
        let start = self.position;
        let keyword = self.next();
        let form = match &*keyword.text {
            "{" => return Ok(StatementForm::Block(self.scoped(Self::block))),
            "if" => return self.if_statement(),
            "for" => return self.scoped(Self::for_statement),
            "while" => {
                return Ok(StatementForm::For {
                    start: None,
                    condition: Some(self.condition()?),
                    step: None,
                    body: self.branch()?,
                });
            }
            "switch" => return Ok(StatementForm::Switch { value: self.condition()?, body: self.branch()? }),
            "else" => {
                return keyword.span.invalid("This else has no if. Are braces missing around the lines before it?");
            }
            "do" => {
                let body = self.branch()?;
                self.expect("while")?;
                StatementForm::DoWhile { body, condition: self.condition()? }
            }
            "break" => StatementForm::Break,
            "continue" => StatementForm::Continue,
            "goto" => StatementForm::Goto(self.name()?),
            "return" => StatementForm::Return(self.expression_before(";")?),
            _ => {
                self.position = start;
                return self.simple_statement();
            }
        };
        self.expect_semicolon()?;
        Ok(form)
    }

    /// A declaration, an expression or nothing, with its semicolon. These can also start a `for`.
    fn simple_statement(&mut self) -> Result<StatementForm> {
        if self.is_cpp() && self.peek().is_one_of(&["using", "namespace"]) && self.namespace_part() {
            self.expect_semicolon()?;
            return Ok(StatementForm::Empty);
        }
        if (self.starts_type(0) && !self.starts_temporary()) || (self.is_cpp() && self.peek().is("using")) {
            return self.declaration().map(StatementForm::Declaration);
        }
        let first = self.peek();
        let second = self.ahead(1);
        // Two names in a row can only be a type and a variable.
        let is_name = |token: &Token| token.kind == Kind::Name && !is_keyword(&token.text, self.semantics);
        if is_name(first) && is_name(second) && first.span.line == second.span.line {
            return first.span.unknown(format!("{} is not a type. Check its spelling.", quoted(&first.text)));
        }
        let form = self.expression_before(";")?.map_or(StatementForm::Empty, StatementForm::Expression);
        self.expect_semicolon()?;
        Ok(form)
    }

    /// Whether C++'s `Pair{1, 2}` or `Pair(1, 2)` comes next, and no declaration such as `Pair (*rows)[2]`.
    fn starts_temporary(&self) -> bool {
        let has_values = self.ahead(1).is("{") || (self.ahead(1).is("(") && !self.ahead(2).is_one_of(&["*", "&"]));
        self.is_cpp() && has_values && self.is_typedef(&self.peek().text)
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expression>> {
        if self.peek().is(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn condition(&mut self) -> Result<Expression> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Result<StatementForm> {
        let is_constant = self.is_cpp() && self.take("constexpr");
        let condition = self.condition()?;
        let then = self.branch()?;
        let otherwise = self.optional("else", Self::branch)?;
        Ok(StatementForm::If { is_constant, condition, then, otherwise })
    }

    /// Looks ahead for a `for` that does not have C's three parts.
    fn check_for_head(&self) -> Result<()> {
        let first_part = self.tokens[self.position..].iter().take_while(|token| !token.is_one_of(&["(", ";"]));
        let has = |text: &str| first_part.clone().any(|token| token.is(text));
        if self.is_cpp() && has(":") && !has("?") {
            return self.span().unsupported("NDRange Lab does not take a for over a range. Count with an index.");
        }
        if has(")") {
            return self
                .span()
                .invalid("A for has three parts with semicolons between them: for (int i = 0; i < n; i++).");
        }
        Ok(())
    }

    fn for_statement(&mut self) -> Result<StatementForm> {
        self.expect("(")?;
        self.check_for_head()?;
        let span = self.peek().span;
        let form = Box::new(self.simple_statement()?);
        let start = Some(Statement { span, end: self.span(), labels: Vec::new(), form });
        let condition = self.expression_before(";")?;
        self.expect(";")?;
        let step = self.expression_before(")")?;
        self.expect(")")?;
        Ok(StatementForm::For { start, condition, step, body: self.branch()? })
    }
}
