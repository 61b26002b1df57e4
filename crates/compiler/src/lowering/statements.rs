//! Statements. All three loops become one form.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::{Lowering, NamedLabel, Switch};
use crate::arithmetic::wrapped;
use crate::diagnostic::{Result, Span};
use crate::ir::{Action, Block, Expression, Handle, Label, Statement};
use crate::syntax::tree::{self, StatementForm};
use crate::types::{Scalar, Type};

const MAX_CASES: usize = 4096;

impl Lowering {
    pub(super) fn statements(&mut self, block: &tree::Block) {
        for statement in &block.statements {
            self.statement(statement);
        }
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
        self.block_of(|this| this.scoped(statement.end, |this| this.statement(statement)))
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
                let holds = self.integer_constant(condition, "This condition")? != 0;
                let taken = if holds { Some(then) } else { otherwise.as_ref() };
                if let Some(taken) = taken {
                    let block = self.branch(taken);
                    self.block.extend(block);
                }
                return Ok(());
            }
            StatementForm::If { condition, then, otherwise, .. } => {
                if otherwise.is_none() {
                    self.warn_of_body(condition, then);
                }
                // The branches are lowered even if the condition has an error, so that theirs are reported too.
                let condition = self.condition(condition);
                let then = self.branch(then);
                let otherwise = otherwise.as_ref().map(|otherwise| self.branch(otherwise)).unwrap_or_default();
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
            StatementForm::Goto(name) => Action::Goto(self.named_label(&name.text, name.span).handle),
            StatementForm::Return(value) => self.return_statement(value.as_ref())?,
        };
        self.block.push(Statement { line: span.line, action });
        Ok(())
    }

    fn for_effect(&mut self, expression: &tree::Expression) -> Result<()> {
        self.expression(expression)?;
        self.warn_of_statement(expression);
        Ok(())
    }

    /// It may have been a loop, a switch or a function, so its blocks are judged leniently.
    fn broken_statement(&mut self, names: &[Rc<str>], blocks: &[tree::Block]) {
        for name in names {
            self.silence_if_undeclared(name);
        }
        let outer = std::mem::replace(&mut self.body.is_in_broken_statement, true);
        for block in blocks {
            self.scoped(block.end, |this| this.statements(block));
        }
        self.body.is_in_broken_statement = outer;
    }

    fn place_label(&mut self, span: Span, label: &tree::Label) -> Result<()> {
        let label = match label {
            tree::Label::Named(name) => {
                let label = self.named_label(name, span);
                if label.is_placed {
                    return span.invalid(format!("There are two labels called {}.", quoted(name)));
                }
                label.is_placed = true;
                label.handle
            }
            tree::Label::Case(value) => {
                let value = self.integer_constant(value, "A case")?;
                self.case(span, Some(value))?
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
        if cases.iter().any(|(earlier, _)| *earlier == value) {
            return span.invalid("This switch has that case already.");
        }
        cases.push((value, label));
        Ok(label)
    }

    /// A `goto` may name a label before it is placed.
    fn named_label(&mut self, name: &Rc<str>, span: Span) -> &mut NamedLabel {
        let handle = self.label();
        self.body.labels.entry(name.clone()).or_insert(NamedLabel { handle, first_mention: span, is_placed: false })
    }

    /// Statements that leave the loop unless its condition holds.
    fn loop_test(&mut self, condition: &tree::Expression) -> Block {
        let test = |this: &mut Self| {
            let condition = this.condition(condition)?;
            this.emit_unless(condition, Action::Break);
            Ok(())
        };
        self.block_of(|this| this.reporting(test))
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
        let mut continuing = Block::new();
        if let Some(step) = step {
            continuing = self.block_of(|this| this.reporting(|this| this.for_effect(step)));
            // Only a loop with a step gets this warning, since a `while` with no body is the usual way to wait for a lock.
            self.warn_of_body(step, body);
        }
        block.append(&mut self.loop_body(body));
        Action::Loop { body: block, continuing }
    }

    fn switch(&mut self, value: &tree::Expression, body: &tree::Statement) -> Result<Action> {
        // The body is lowered even if the value has an error, so that its errors are reported too.
        let value = self.switch_value(value);
        let scalar = value.as_ref().ok().and_then(|value| value.ty.scalar()).unwrap_or(Scalar::Long);
        self.body.switches.push(Switch { scalar, cases: Vec::new() });
        let body = self.branch(body);
        let cases = self.body.switches.pop().map(|switch| switch.cases).unwrap_or_default();
        Ok(Action::Switch { value: value?, cases, body })
    }

    fn switch_value(&mut self, value: &tree::Expression) -> Result<Expression> {
        let value = self.value(value)?;
        match value.ty {
            Type::Number(scalar, 1) if !scalar.is_float() => {
                self.convert_implicitly(value, &Type::Number(scalar.promoted(), 1))
            }
            _ => self.span.invalid(format!("A switch needs an integer, not {}.", value.ty.with_article())),
        }
    }

    fn return_statement(&mut self, value: Option<&tree::Expression>) -> Result<Action> {
        let Some(function) = self.body.function else {
            // This stands in a function whose head is broken, so only its value can be checked.
            if let Some(value) = value {
                self.value(value)?;
            }
            return Ok(Action::Return);
        };
        let value = match value {
            Some(value) => Some(self.returned(function, value)?),
            None => None,
        };
        let value = value.filter(|value| value.ty != Type::Void);
        self.body.has_return = true;
        match (self.program.functions[function].result, value) {
            (Some(result), Some(value)) => {
                let value = self.convert_with_warnings(value, &self.type_of_variable(result))?;
                self.emit(Action::assign(result, value));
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
