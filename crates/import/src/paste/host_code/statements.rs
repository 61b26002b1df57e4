//! The grammar of statements.

use super::language::HostLanguage;
use super::parser::Parser;
use super::syntax::{Declaration, Expression, Loop, Node, Statement, Type};
use super::value::NO_NAME;

/// `class`, `struct` or `enum` may follow some other words, as in `export default class`.
const WORDS_UP_TO_TYPE_KEYWORD: usize = 4;

/// A statement that may or may not run.
fn maybe(statement: Statement) -> Statement {
    Statement::If { condition: None, then: statement.into(), otherwise: Statement::NOTHING.into() }
}

impl Parser<'_> {
    pub fn statements_up_to(&mut self, end: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        while self.position < end {
            statements.push(self.statement());
        }
        statements
    }

    /// It always moves on.
    pub fn statement(&mut self) -> Statement {
        let start = self.position;
        match self.nested(Self::known_statement) {
            Some(statement) if self.position > start => statement,
            _ => self.unread_statement(start),
        }
    }

    /// It ends before a block, so that the block's own statements are still read.
    fn unread_statement(&mut self, start: usize) -> Statement {
        let end = if self.word(start) == "{" {
            self.closer(start) + 1
        } else {
            self.position = self.closer(start) + 1;
            self.find(&[";", "{", "}"])
        };
        let unread = self.skip(start..end.max(start + 1));
        let mut statements = vec![Statement::Expression(unread)];
        if self.peek() == "{"
            && let Some(block) = self.nested(|parser| Some(parser.statement()))
        {
            statements.push(maybe(block));
        }
        Statement::Sequence(statements)
    }

    fn known_statement(&mut self) -> Option<Statement> {
        let start = self.position;
        let word = self.peek();
        let is_python = self.language == HostLanguage::Python;
        self.position += 1;
        Some(match word {
            ";" | "}" | "export" | "async" | "pub" => Statement::NOTHING,
            "{" => {
                let statements = self.statements_up_to(self.closer(start));
                self.position = self.closer(start) + 1;
                if is_python { Statement::Sequence(statements) } else { Statement::Block(statements) }
            }
            "if" | "elif" => self.if_statement(),
            "for" => self.for_loop(),
            "while" => {
                let condition = Some(self.condition());
                Statement::Loop(Loop { condition, tests_first: true, body: self.statement(), step: None }.into())
            }
            "do" => {
                let body = self.statement();
                self.expect("while")?;
                Statement::Loop(Loop { condition: Some(self.bracketed()), tests_first: false, body, step: None }.into())
            }
            "switch" => self.switch()?,
            "try" | "finally" => self.after_head(),
            "with" if is_python => self.after_head(),
            "catch" | "except" | "else" => maybe(self.after_head()),
            "namespace" => self.without_scope()?,
            "extern" if self.word(start + 2) == "{" => self.without_scope()?,
            "def" | "function" | "fn" if self.is_name(self.position) => {
                let name = self.name()?;
                self.function(name, Type::Inferred)?
            }
            "template" => {
                self.position = self.after_template(self.position)?;
                Statement::NOTHING
            }
            "return" if self.peek() == ";" => Statement::Return(None),
            "return" => Statement::Return(Some(self.expression_up_to(self.find(&[";", "}"])))),
            "break" => self.ended(Statement::Break)?,
            "continue" => self.ended(Statement::Continue)?,
            "throw" | "raise" | "goto" => {
                self.position = self.find(&[";", "}"]);
                self.ended(Statement::Exit)?
            }
            _ => {
                self.position = start;
                self.type_definition().or_else(|| self.simple_statement())?
            }
        })
    }

    /// A class, a struct or an enum.
    fn type_definition(&mut self) -> Option<Statement> {
        let names = (self.position..).take_while(|&index| self.is_name(index)).take(WORDS_UP_TO_TYPE_KEYWORD);
        let keyword = names.map(|index| self.word(index)).find(|word| ["class", "struct", "enum"].contains(word))?;
        if self.language == HostLanguage::Python {
            return Some(Statement::Block(vec![self.after_head()]));
        }
        self.go_to_brace(&["{", ";", "(", "="])?;
        Some(match keyword {
            "enum" => Statement::Sequence(self.list().into_iter().map(Statement::Expression).collect()),
            "class" => self.without_scope()?,
            _ => self.statement(),
        })
    }

    /// Moves on to the first of `marks`, if that is an opening brace.
    fn go_to_brace(&mut self, marks: &[&str]) -> Option<()> {
        let index = self.find(marks);
        if self.word(index) != "{" {
            return None;
        }
        self.position = index;
        Some(())
    }

    /// The block of a namespace or a class, whose names can also be seen outside it.
    fn without_scope(&mut self) -> Option<Statement> {
        self.go_to_brace(&["{", ";"])?;
        if let Statement::Block(statements) = self.statement() { Some(Statement::Sequence(statements)) } else { None }
    }

    fn simple_statement(&mut self) -> Option<Statement> {
        // A label, or C++'s `public:`.
        if self.language == HostLanguage::C && self.is_name(self.position) && self.word(self.position + 1) == ":" {
            self.position += 2;
            return Some(Statement::NOTHING);
        }
        let start = self.position;
        if let Some(declarations) = self.declarations() {
            return Some(declarations);
        }
        self.position = start;
        let expression = self.expression()?;
        // No semicolon follows WGSL's `@workgroup_size(8)` or a decorator of Python's.
        let is_attribute = matches!(&expression.node, Node::Unary(mark, _) if &**mark == "@");
        if is_attribute {
            Some(Statement::Expression(expression))
        } else {
            self.ended(Statement::Expression(expression))
        }
    }

    /// JavaScript may leave its semicolons out, and so may a snippet.
    pub fn ended(&mut self, statement: Statement) -> Option<Statement> {
        let ends = self.take(";") || self.tokens.get(self.position).is_none_or(|next| next.starts_line || next.is("}"));
        ends.then_some(statement)
    }

    /// The condition of an `if` or a `while`.
    fn condition(&mut self) -> Expression {
        if self.language != HostLanguage::Python && self.peek() == "(" {
            return self.bracketed();
        }
        let condition = self.expression_up_to(self.find(&[":", "{", ";"]));
        self.take(":");
        condition
    }

    /// Skips a head such as `catch (error)`, and reads the statement that it leads to.
    fn after_head(&mut self) -> Statement {
        self.position = self.find(&[":", "{", ";"]);
        self.take(":");
        self.statement()
    }

    fn if_statement(&mut self) -> Statement {
        self.take("constexpr");
        let condition = Some(self.condition());
        let then = self.statement();
        if self.peek() == ";" && ["else", "elif"].contains(&self.word(self.position + 1)) {
            self.position += 1;
        }
        // An `elif` is left to be read as the next `if`.
        let has_else = self.peek() == "elif" || self.take("else");
        self.take(":");
        let otherwise = if has_else { self.statement() } else { Statement::NOTHING };
        Statement::If { condition, then: then.into(), otherwise: otherwise.into() }
    }

    fn for_loop(&mut self) -> Statement {
        let is_bracketed = self.language != HostLanguage::Python && self.peek() == "(";
        let head_end = if is_bracketed { self.closer(self.position) } else { self.find(&[":", "{"]) };
        if is_bracketed {
            self.position += 1;
        }
        if self.find_before(&[";"], head_end) < head_end {
            return self.three_part_loop(head_end);
        }
        let statements = self.collection_loop(head_end);
        if is_bracketed { Statement::Block(statements) } else { Statement::Sequence(statements) }
    }

    /// `for (start; condition; step)`.
    fn three_part_loop(&mut self, head_end: usize) -> Statement {
        let start = self.statement();
        let condition_end = self.find_before(&[";"], head_end);
        let condition = (self.position < condition_end).then(|| self.expression_up_to(condition_end));
        self.position += 1;
        let step = (self.position < head_end).then(|| self.expression_up_to(head_end));
        self.position = head_end + 1;
        let body = self.statement();
        Statement::Block(vec![start, Statement::Loop(Loop { condition, tests_first: true, body, step }.into())])
    }

    /// `for x in list`. Its variables are declared with no value, and it runs an unknown number of times.
    fn collection_loop(&mut self, head_end: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        for index in self.position..self.find_before(&["in", "of", ":"], head_end) {
            if self.is_name(index) {
                let name = self.word(index).into();
                statements.push(Statement::Declare(Declaration { name, ..Declaration::default() }));
            }
        }
        // A reference may change the elements, as any unknown function may that is given the list.
        let colon = self.find_before(&[":"], head_end);
        if colon < head_end && self.find_before(&["&", "&&"], colon) < colon {
            self.position = colon + 1;
            let list = self.expression_up_to(head_end);
            let tokens = list.tokens.clone();
            let callee = Expression { node: Node::Name(NO_NAME.into()), tokens: tokens.clone() };
            statements.push(Statement::Expression(Expression { node: Node::Call(callee.into(), vec![list]), tokens }));
        }
        self.position = if self.word(head_end) == "{" { head_end } else { head_end + 1 };
        let body = self.statement();
        statements.push(Statement::Loop(Loop { condition: None, tests_first: true, body, step: None }.into()));
        statements
    }

    fn switch(&mut self) -> Option<Statement> {
        let mut statements = vec![Statement::Expression(self.bracketed())];
        let end = self.closer(self.position);
        let mut cases = Vec::<Vec<Statement>>::new();
        self.expect("{")?;
        while self.position < end {
            if ["case", "default"].contains(&self.peek()) {
                self.position = self.find_before(&[":"], end) + 1;
                cases.push(Vec::new());
            } else {
                cases.last_mut()?.push(self.statement());
            }
        }
        self.position = end + 1;
        statements.extend(cases.into_iter().map(|case| maybe(Statement::Sequence(case))));
        Some(Statement::Switch(statements))
    }
}
