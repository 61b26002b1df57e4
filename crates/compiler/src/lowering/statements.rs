//! Statements. All three loops become one form.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::{Lowering, Switch};
use crate::arithmetic::wrapped;
use crate::diagnostic::{Result, Span};
use crate::ir::{Action, Block, Handle, Label, Place, Statement};
use crate::syntax::tree::{self, StatementForm};
use crate::types::{Scalar, Type};

const MAX_CASES: usize = 4096;

impl Lowering {
    pub(super) fn statements(&mut self, block: &tree::Block) {
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    /// An error in it is reported, and stops nothing else.
    pub(super) fn statement(&mut self, statement: &tree::Statement) {
        for (span, label) in &statement.labels {
            self.reporting(|this| this.place_label(*span, label));
        }
        self.span = statement.span;
        self.counted(|this| this.reporting(|this| this.statement_form(statement)));
    }

    fn branch(&mut self, statement: &tree::Statement) -> Block {
        self.apart(|this| this.scoped(statement.end, |this| this.statement(statement))).0
    }

    fn statement_form(&mut self, statement: &tree::Statement) -> Result<()> {
        let span = statement.span;
        let body = &self.body;
        let action = match &*statement.form {
            StatementForm::Empty => return Ok(()),
            StatementForm::Expression(expression) => return self.for_effect(expression),
            StatementForm::Declaration(declaration) => return self.declaration(declaration),
            StatementForm::Block(block) => {
                self.scoped(block.end, |this| this.statements(block));
                return Ok(());
            }
            StatementForm::Broken { names, blocks } => {
                self.broken_statement(names, blocks);
                return Ok(());
            }
            StatementForm::If { is_constant: true, condition, then, otherwise } => {
                let taken = if self.integer_constant(condition, "This condition")? != 0 {
                    Some(then)
                } else {
                    otherwise.as_ref()
                };
                let block = taken.map(|taken| self.branch(taken)).unwrap_or_default();
                self.block.extend(block);
                return Ok(());
            }
            StatementForm::If { condition, then, otherwise, .. } => {
                if otherwise.is_none() {
                    self.warn_of_body(condition, then);
                }
                let condition = self.condition(condition);
                let then = self.branch(then);
                let otherwise = otherwise.as_ref().map(|own| self.branch(own)).unwrap_or_default();
                Action::If { condition: condition?, then, otherwise }
            }
            StatementForm::For { start, condition, step, body } => self
                .scoped(statement.end, |this| this.for_loop(start.as_ref(), condition.as_ref(), step.as_ref(), body)),
            StatementForm::DoWhile { body, condition } => {
                Action::Loop { body: self.loop_body(body), continuing: self.loop_test(condition) }
            }
            StatementForm::Switch { value, body } => self.switch(value, body)?,
            StatementForm::Break if body.loops > 0 || !body.switches.is_empty() || body.is_in_broken_statement => {
                Action::Break
            }
            StatementForm::Continue if body.loops > 0 || body.is_in_broken_statement => Action::Continue,
            StatementForm::Break => return span.invalid("break is only allowed inside a loop."),
            StatementForm::Continue => return span.invalid("continue is only allowed inside a loop."),
            StatementForm::Goto(name) => Action::Goto(self.named_label(&name.text, name.span, false)?),
            StatementForm::Return(value) => self.return_statement(value.as_ref())?,
        };
        self.block.push(Statement { line: span.line, action });
        Ok(())
    }

    fn for_effect(&mut self, expression: &tree::Expression) -> Result<()> {
        self.expression(expression).map(|_| self.warn_of_statement(expression))
    }

    /// It may have been a loop, a switch or a function, so its blocks are judged leniently.
    fn broken_statement(&mut self, names: &[Rc<str>], blocks: &[tree::Block]) {
        names.iter().for_each(|name| self.excuse(name));
        let outer = std::mem::replace(&mut self.body.is_in_broken_statement, true);
        for block in blocks {
            self.scoped(block.end, |this| this.statements(block));
        }
        self.body.is_in_broken_statement = outer;
    }

    fn place_label(&mut self, span: Span, label: &tree::Label) -> Result<()> {
        let label = match label {
            tree::Label::Named(name) => self.named_label(name, span, true)?,
            tree::Label::Case(value) => {
                self.integer_constant(value, "A case").and_then(|value| self.case(span, Some(value)))?
            }
            tree::Label::Default => self.case(span, None)?,
        };
        self.block.push(Statement { line: span.line, action: Action::Label(label) });
        Ok(())
    }

    fn case(&mut self, span: Span, value: Option<i128>) -> Result<Handle<Label>> {
        let label = self.label();
        let Some(Switch { scalar, cases }) = self.body.switches.last_mut() else {
            return if self.body.is_in_broken_statement {
                Ok(label)
            } else {
                span.invalid("A case is only allowed inside a switch.")
            };
        };
        let value = value.map(|value| wrapped(*scalar, value as u64));
        if cases.len() == MAX_CASES {
            return span.unsupported(format!("This switch has more than NDRange Lab's limit of {MAX_CASES} cases."));
        }
        if cases.iter().any(|(known, _)| *known == value) {
            return span.invalid("This switch has that case already.");
        }
        cases.push((value, label));
        Ok(label)
    }

    fn named_label(&mut self, name: &Rc<str>, span: Span, places: bool) -> Result<Handle<Label>> {
        let fresh = self.label();
        let (label, _, placed) = self.body.labels.entry(name.clone()).or_insert((fresh, span, false));
        if places && std::mem::replace(placed, true) {
            return span.invalid(format!("There are two labels called {}.", quoted(name)));
        }
        Ok(*label)
    }

    /// Statements that leave the loop unless its condition holds.
    fn loop_test(&mut self, condition: &tree::Expression) -> Block {
        let test = |this: &mut Self| {
            let condition = this.condition(condition)?;
            let otherwise = vec![Statement { line: this.span.line, action: Action::Break }];
            this.emit(Action::If { condition, then: Vec::new(), otherwise });
            Ok(())
        };
        self.apart(|this| this.reporting(test)).0
    }

    fn loop_body(&mut self, body: &tree::Statement) -> Block {
        self.body.loops += 1;
        let block = self.branch(body);
        self.body.loops -= 1;
        block
    }

    fn for_loop(
        &mut self,
        start: Option<&tree::Statement>,
        condition: Option<&tree::Expression>,
        step: Option<&tree::Expression>,
        body: &tree::Statement,
    ) -> Action {
        if let Some(start) = start {
            self.statement(start);
        }
        let mut block = condition.map(|condition| self.loop_test(condition)).unwrap_or_default();
        let continuing =
            step.map(|step| self.apart(|this| this.reporting(|this| this.for_effect(step))).0).unwrap_or_default();
        // A `while` with no body is the usual way to wait for a lock.
        if let Some(step) = step {
            self.warn_of_body(step, body);
        }
        block.append(&mut self.loop_body(body));
        Action::Loop { body: block, continuing }
    }

    fn switch(&mut self, value: &tree::Expression, body: &tree::Statement) -> Result<Action> {
        let value = self.value(value).and_then(|value| match value.ty.number().filter(|_| value.ty.is_integer()) {
            Some((scalar, _)) => self.assignable(value, &Type::Number(scalar.promoted(), 1)),
            None => self.span.invalid(format!("A switch needs an integer, not {}.", value.ty.with_article())),
        });
        let scalar = value.as_ref().ok().and_then(|value| value.ty.number()).map_or(Scalar::Long, |(scalar, _)| scalar);
        self.body.switches.push(Switch { scalar, cases: Vec::new() });
        let body = self.branch(body);
        let cases = self.body.switches.pop().map(|switch| switch.cases).unwrap_or_default();
        Ok(Action::Switch { value: value?, cases, body })
    }

    fn return_statement(&mut self, value: Option<&tree::Expression>) -> Result<Action> {
        let Some(function) = self.body.function else {
            return value.map_or(Ok(Action::Return), |value| self.value(value).map(|_| Action::Return));
        };
        let value =
            value.map(|value| self.returned(function, value)).transpose()?.filter(|value| value.ty != Type::Void);
        self.body.has_return = true;
        match (self.program.functions[function].result, value) {
            (Some(result), Some(value)) => {
                let value = self.assigned(value, &self.program.variables[result].of.ty.clone())?;
                self.emit(Action::Store { place: Place::Variable(result), lanes: None, value });
            }
            (Some(_), None) => return self.span.invalid("This function must return a value."),
            (None, Some(_)) => {
                return self.span.invalid("A void function cannot return a value. Write it to a buffer instead.");
            }
            (None, None) => {}
        }
        Ok(Action::Return)
    }
}
