//! The grammar of statements and declarations.

use std::rc::Rc;

use super::lexer::HostLanguage;
use super::parser::Parser;
use super::syntax::{Declaration, Function, Name, Node, Statement, Type};

const NOTHING: Statement = Statement::Sequence(Vec::new());

fn maybe(statement: Statement) -> Statement {
    Statement::If { condition: None, branches: [statement, NOTHING].into() }
}

impl Parser<'_> {
    pub fn statements_up_to(&mut self, end: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        while self.at < end {
            statements.push(self.statement());
        }
        statements
    }

    /// It always moves on.
    pub fn statement(&mut self) -> Statement {
        let start = self.at;
        self.nested(Self::known_statement).filter(|_| self.at > start).unwrap_or_else(|| {
            // It ends before a block, so that the block's own statements are still read.
            self.at = start + usize::from(self.word(start) != "{" && self.closer(start) == start);
            let end = if self.word(start) == "{" {
                self.closer(start) + 1
            } else {
                self.find(&[";", "{", "}"], self.tokens.len())
            };
            let unread = Statement::Expression(self.pass_over(start..end.max(start + 1)));
            let block = if self.peek() == "{" { self.nested(|parser| Some(parser.statement())) } else { None };
            Statement::Sequence([unread].into_iter().chain(block.map(maybe)).collect())
        })
    }

    fn known_statement(&mut self) -> Option<Statement> {
        let start = self.at;
        let word = self.peek();
        let is_python = self.language == HostLanguage::Python;
        self.at += 1;
        Some(match word {
            ";" | "}" | "export" | "async" | "pub" => NOTHING,
            "{" => {
                let statements = self.statements_up_to(self.closer(start));
                self.at = self.closer(start) + 1;
                if is_python { Statement::Sequence(statements) } else { Statement::Block(statements) }
            }
            "if" | "elif" => self.if_statement()?,
            "for" => self.for_loop()?,
            "while" => Statement::Loop {
                condition: Some(self.head()),
                tests_first: true,
                body: self.statement().into(),
                step: None,
            },
            "do" => {
                let body = self.statement().into();
                self.take("while").then_some(())?;
                Statement::Loop { condition: Some(self.bracketed()), tests_first: false, body, step: None }
            }
            "switch" => self.switch()?,
            "try" | "finally" => self.after_head(),
            "with" if is_python => self.after_head(),
            "catch" | "except" | "else" => maybe(self.after_head()),
            "namespace" => self.without_scope()?,
            "extern" if self.word(start + 2) == "{" => self.without_scope()?,
            "def" | "function" | "fn" if self.is_name(self.at) => {
                let name = self.name()?;
                self.function(name, Type::Inferred)?
            }
            "template" => {
                self.at = self.after_template(self.at)?;
                NOTHING
            }
            "return" => Statement::Return(
                (self.peek() != ";").then(|| self.expression_up_to(self.find(&[";", "}"], self.tokens.len()))),
            ),
            "break" => self.ended(Statement::Break)?,
            "continue" => self.ended(Statement::Continue)?,
            "throw" | "raise" | "goto" => {
                self.at = self.find(&[";", "}"], self.tokens.len());
                self.ended(Statement::Leave)?
            }
            _ => {
                self.at = start;
                self.type_definition().or_else(|| self.simple_statement())?
            }
        })
    }

    /// A class, a struct or an enum.
    fn type_definition(&mut self) -> Option<Statement> {
        let words = (self.at..).take_while(|&place| self.is_name(place));
        let keyword =
            words.take(4).map(|place| self.word(place)).find(|word| ["class", "struct", "enum"].contains(word))?;
        if self.language == HostLanguage::Python {
            return Some(Statement::Block(vec![self.after_head()]));
        }
        self.at = Some(self.find(&["{", ";", "(", "="], self.tokens.len())).filter(|&place| self.word(place) == "{")?;
        Some(match keyword {
            "enum" => Statement::Sequence(self.list().into_iter().map(Statement::Expression).collect()),
            "class" => self.without_scope()?,
            _ => self.statement(),
        })
    }

    fn without_scope(&mut self) -> Option<Statement> {
        self.at = Some(self.find(&["{", ";"], self.tokens.len())).filter(|&place| self.word(place) == "{")?;
        if let Statement::Block(statements) = self.statement() { Some(Statement::Sequence(statements)) } else { None }
    }

    fn simple_statement(&mut self) -> Option<Statement> {
        // A label, or C++'s `public:`.
        if self.language == HostLanguage::C && self.is_name(self.at) && self.word(self.at + 1) == ":" {
            self.at += 2;
            return Some(NOTHING);
        }
        let start = self.at;
        if let Some(declarations) = self.declarations() {
            return Some(declarations);
        }
        self.at = start;
        let expression = self.expression()?;
        let is_attribute = matches!(&expression.node, Node::Unary(mark, _) if &**mark == "@");
        if is_attribute {
            Some(Statement::Expression(expression))
        } else {
            self.ended(Statement::Expression(expression))
        }
    }

    /// JavaScript may leave its semicolons out, and so may a snippet.
    fn ended(&mut self, statement: Statement) -> Option<Statement> {
        let ends = self.take(";") || self.tokens.get(self.at).is_none_or(|next| next.starts_line || next.is("}"));
        ends.then_some(statement)
    }

    /// The condition of an `if` or a `while`.
    fn head(&mut self) -> super::syntax::Expression {
        if self.language != HostLanguage::Python && self.peek() == "(" {
            return self.bracketed();
        }
        let condition = self.expression_up_to(self.find(&[":", "{", ";"], self.tokens.len()));
        self.take(":");
        condition
    }

    fn after_head(&mut self) -> Statement {
        self.at = self.find(&[":", "{", ";"], self.tokens.len());
        self.take(":");
        self.statement()
    }

    fn if_statement(&mut self) -> Option<Statement> {
        self.take("constexpr");
        let condition = Some(self.head());
        let then = self.statement();
        if self.peek() == ";" && ["else", "elif"].contains(&self.word(self.at + 1)) {
            self.at += 1;
        }
        let has_other = self.peek() == "elif" || self.take("else");
        self.take(":");
        Some(Statement::If { condition, branches: [then, if has_other { self.statement() } else { NOTHING }].into() })
    }

    fn for_loop(&mut self) -> Option<Statement> {
        let is_bracketed = self.language != HostLanguage::Python && self.peek() == "(";
        let end = if is_bracketed { self.closer(self.at) } else { self.find(&[":", "{"], self.tokens.len()) };
        self.at += usize::from(is_bracketed);
        if self.find(&[";"], end) < end {
            let start = self.statement();
            let condition =
                Some(self.find(&[";"], end)).filter(|&stop| stop > self.at).map(|stop| self.expression_up_to(stop));
            self.at += 1;
            let step = (self.at < end).then(|| self.expression_up_to(end));
            self.at = end + 1;
            return Some(Statement::Block(vec![
                start,
                Statement::Loop { condition, tests_first: true, body: self.statement().into(), step },
            ]));
        }
        // A loop over a collection, whose variables are not known.
        let names = (self.at..self.find(&["in", "of", ":"], end)).filter(|&place| self.is_name(place));
        let unknown =
            |place: usize| Statement::Declare(Declaration { name: self.word(place).into(), ..Declaration::default() });
        let mut statements = Vec::from_iter(names.map(unknown));
        self.at = end + usize::from(self.word(end) != "{");
        statements.push(Statement::Loop {
            condition: None,
            tests_first: true,
            body: self.statement().into(),
            step: None,
        });
        Some(if is_bracketed { Statement::Block(statements) } else { Statement::Sequence(statements) })
    }

    fn switch(&mut self) -> Option<Statement> {
        let value = Statement::Expression(self.bracketed());
        let end = self.closer(self.at);
        let mut cases = Vec::<Vec<Statement>>::new();
        self.take("{").then_some(())?;
        while self.at < end {
            if ["case", "default"].contains(&self.peek()) {
                self.at = self.find(&[":"], end) + 1;
                cases.push(Vec::new());
            } else {
                cases.last_mut()?.push(self.statement());
            }
        }
        self.at = end + 1;
        Some(Statement::Switch(
            [value].into_iter().chain(cases.into_iter().map(Statement::Sequence).map(maybe)).collect(),
        ))
    }

    /// Reads a type and the name after it, if there are both before `end`.
    fn typed_name(&mut self, end: usize) -> Option<Declaration> {
        let mut words = Vec::new();
        let mut is_indirect = false;
        let mut count = 0;
        loop {
            match self.peek() {
                _ if self.at >= end => break,
                "*" | "&" | "&&" if count > 0 => is_indirect = true,
                "::" if count > 0 => count -= 1,
                "[" if self.word(self.at + 1) == "]" && self.is_name(self.at + 2) => {
                    (self.at, is_indirect) = (self.at + 1, true)
                }
                "<" => self.at = self.after_template(self.at)? - 1,
                word if self.is_name(self.at) && !["new", "await", "in", "of", "as"].contains(&word) => {
                    words.push(word);
                    count += 1;
                }
                _ => break,
            }
            self.at += 1;
        }
        let name = words.pop().filter(|_| count > 1 && self.is_name(self.at - 1))?;
        let is_const = self.language == HostLanguage::C && words.iter().any(|word| word.starts_with("const"));
        Some(Declaration {
            name: name.into(),
            ty: Type::named(words.into_iter()),
            is_const,
            is_indirect,
            ..Declaration::default()
        })
    }

    fn declarations(&mut self) -> Option<Statement> {
        let first = self.typed_name(self.tokens.len()).filter(|_| self.language != HostLanguage::Python)?;
        let after = (self.closer(self.at) + 1..).find(|&place| !self.is_name(place))?;
        if self.peek() == "(" && ["{", ":"].contains(&self.word(after)) {
            return self.function(first.name, if first.is_indirect { Type::Other } else { first.ty });
        }
        let ty = first.ty;
        let is_const = first.is_const;
        let mut declarations = vec![self.declarator(first)?];
        while self.take(",") {
            let is_indirect = self.take("*") || self.take("&");
            let next = Declaration { name: self.name()?, ty, is_const, is_indirect, ..Declaration::default() };
            declarations.push(self.declarator(next)?);
        }
        self.ended(Statement::Sequence(declarations.into_iter().map(Statement::Declare).collect()))
    }

    /// Reads what follows a declared name.
    fn declarator(&mut self, mut declaration: Declaration) -> Option<Declaration> {
        if self.take(":") {
            declaration.ty = Type::named([self.peek()].into_iter());
            self.at = self.find(&["=", ",", ";", ")"], self.tokens.len());
        }
        while self.peek() == "[" {
            declaration.is_indirect = true;
            declaration.length = Some(self.bracketed()).filter(|length| !length.tokens.is_empty());
        }
        if self.peek() == "(" {
            declaration.constructor_arguments = Some(self.list());
        } else if self.take("=") || self.peek() == "{" {
            declaration.value = Some(self.value()?);
        }
        Some(declaration)
    }

    pub fn parameter(&mut self, end: usize) -> Option<Declaration> {
        let start = self.at;
        let declaration = self.typed_name(end).or_else(|| {
            self.at = start;
            Some(Declaration { name: self.name()?, ty: Type::Inferred, is_indirect: true, ..Declaration::default() })
        });
        self.declarator(declaration?)
    }

    pub fn parameters(&mut self) -> Vec<Declaration> {
        let end = self.closer(self.at);
        let mut parameters = Vec::new();
        self.at += 1;
        while self.at < end {
            let start = self.at;
            parameters.push(self.parameter(end).unwrap_or_default());
            self.at = self.at.clamp(start, end);
            self.at = self.find(&[","], end) + 1;
        }
        self.at = end + 1;
        parameters
    }

    fn function(&mut self, name: Name, returns: Type) -> Option<Statement> {
        let parameters = (self.peek() == "(").then(|| self.parameters())?;
        self.at = self.find(&[if self.language == HostLanguage::Python { ":" } else { "{" }, ";"], self.tokens.len());
        self.take(":");
        let body = self.statement();
        self.functions.push(Rc::new(Function { name, returns, parameters, body }));
        Some(NOTHING)
    }
}
