//! Statements. All three loops become one form.

use ndrange_text::quoted;

use super::specifiers::Attributes;
use super::state::{Parser, Switch};
use crate::arithmetic::wrapped;
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Handle, Label, Place, Statement};
use crate::lexer::Kind;
use crate::types::Type;

const MAX_CASES: usize = 4096;

impl Parser {
    /// Up to and with the closing brace.
    pub(super) fn statements(&mut self) -> Result<()> {
        while !self.peek().is("}") && self.peek().kind != Kind::End {
            self.statement()?;
        }
        self.expect("}")
    }

    fn statement(&mut self) -> Result<()> {
        self.nested(Self::any_statement)
    }

    fn branch(&mut self) -> Result<Block> {
        Ok(self.apart(|parser| parser.scoped(Self::statement))?.0)
    }

    fn any_statement(&mut self) -> Result<()> {
        self.attributes(&mut Attributes::default())?;
        while self.any_label()? {
            if self.peek().is("}") {
                return Ok(());
            }
        }
        if self.starts_type(0) {
            return self.declaration();
        }
        let (start, keyword) = (self.at, self.next());
        let action = match &*keyword.text {
            ";" => return Ok(()),
            "{" => return self.scoped(Self::statements),
            "if" => return self.if_statement(),
            "for" | "while" | "do" => return self.scoped(|parser| parser.any_loop(&keyword.text)),
            "switch" => return self.switch(),
            "else" => {
                return keyword.span.invalid("This else has no if. Are braces missing around the lines before it?");
            }
            "break" if self.body.loops > 0 || !self.body.switches.is_empty() => Some(Action::Break),
            "continue" if self.body.loops > 0 => Some(Action::Continue),
            "break" | "continue" => {
                return keyword.span.invalid(format!("{} is only allowed inside a loop.", keyword.text));
            }
            "goto" => Some(Action::Goto(self.named_label(false)?)),
            "return" => Some(self.return_statement()?),
            _ => {
                self.at = start;
                self.expression()?;
                None
            }
        };
        if let Some(action) = action {
            self.emit(action);
        }
        self.expect(";")
    }

    fn any_label(&mut self) -> Result<bool> {
        let label = if self.peek().is("case") || self.peek().is("default") {
            let value = if self.next().is("case") { Some(self.integer_constant("A case")?) } else { None };
            let (label, span) = (self.label(), self.span());
            let Some(Switch { scalar, cases }) = self.body.switches.last_mut() else {
                return span.invalid("A case is only allowed inside a switch.");
            };
            let value = value.map(|value| wrapped(*scalar, value as u64));
            if cases.len() == MAX_CASES {
                return span.unsupported(format!("This switch has more than this page's limit of {MAX_CASES} cases."));
            }
            if cases.iter().any(|(known, _)| *known == value) {
                return span.invalid("This switch has that case already.");
            }
            cases.push((value, label));
            label
        } else if self.peek().kind == Kind::Name && self.ahead(1).is(":") {
            self.named_label(true)?
        } else {
            return Ok(false);
        };
        self.emit(Action::Label(label));
        self.expect(":").map(|()| true)
    }

    fn named_label(&mut self, places: bool) -> Result<Handle<Label>> {
        let (name, fresh, span) = (self.name()?, self.label(), self.span());
        let (label, _, placed) = self.body.labels.entry(name.clone()).or_insert((fresh, span, false));
        if places && std::mem::replace(placed, true) {
            return span.invalid(format!("There are two labels called {}.", quoted(&name)));
        }
        Ok(*label)
    }

    fn if_statement(&mut self) -> Result<()> {
        self.expect("(")?;
        let condition = self.condition()?;
        let line = self.span().line;
        self.expect(")")?;
        let then = self.branch()?;
        let otherwise = if self.take("else") { self.branch()? } else { Vec::new() };
        self.block.push(Statement { line, action: Action::If { condition, then, otherwise } });
        Ok(())
    }

    /// Statements that leave the loop unless its condition holds.
    fn loop_test(&mut self, end: &str) -> Result<Block> {
        let test = |parser: &mut Self| {
            let condition = parser.condition()?;
            let otherwise = vec![Statement { line: parser.span().line, action: Action::Break }];
            parser.emit(Action::If { condition, then: Vec::new(), otherwise });
            Ok(())
        };
        let block = if end == ";" && self.peek().is(end) { Vec::new() } else { self.apart(test)?.0 };
        self.expect(end).map(|()| block)
    }

    fn any_loop(&mut self, keyword: &str) -> Result<()> {
        let (line, mut body, mut continuing) = (self.span().line, Vec::new(), Vec::new());
        if keyword != "do" {
            self.expect("(")?;
        }
        if keyword == "while" {
            body = self.loop_test(")")?;
        } else if keyword == "for" {
            if self.starts_type(0) {
                self.declaration()?;
            } else if !self.take(";") {
                self.expression()?;
                self.expect(";")?;
            }
            body = self.loop_test(";")?;
            if !self.peek().is(")") {
                continuing = self.apart(Self::expression)?.0;
            }
            self.expect(")")?;
        }
        self.body.loops += 1;
        body.append(&mut self.branch()?);
        self.body.loops -= 1;
        if keyword == "do" {
            self.expect("while")?;
            self.expect("(")?;
            continuing = self.loop_test(")")?;
            self.expect(";")?;
        }
        self.block.push(Statement { line, action: Action::Loop { body, continuing } });
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        self.expect("(")?;
        let value = self.full_value()?;
        let Some((scalar, _)) = value.ty.number().filter(|_| value.ty.is_integer()) else {
            return self.span().invalid(format!("A switch needs an integer, not {}.", value.ty.with_article()));
        };
        let (line, value) = (self.span().line, self.assignable(value, &Type::Number(scalar.promoted(), 1))?);
        self.expect(")")?;
        self.body.switches.push(Switch { scalar: scalar.promoted(), cases: Vec::new() });
        let body = self.branch()?;
        let cases = self.body.switches.pop().map(|switch| switch.cases).unwrap_or_default();
        self.block.push(Statement { line, action: Action::Switch { value, cases, body } });
        Ok(())
    }

    fn return_statement(&mut self) -> Result<Action> {
        let result = self.body.function.and_then(|function| self.program.functions[function].result);
        let value =
            if self.peek().is(";") { None } else { Some(self.full_value()?).filter(|value| value.ty != Type::Void) };
        match (result, value) {
            (Some(result), Some(value)) => {
                let value = self.assignable(value, &self.program.variables[result].of.ty.clone())?;
                self.emit(Action::Store { place: Place::Variable(result), lanes: None, value });
            }
            (Some(_), None) => return self.span().invalid("This function must return a value."),
            (None, Some(_)) => {
                return self.span().invalid("A void function cannot return a value. Write it to a buffer instead.");
            }
            (None, None) => {}
        }
        Ok(Action::Return)
    }
}
