//! Finds the end of a statement that has an error, so that the next mistake can be reported too.

use super::parser::{Meaning, Parser};
use super::tree::{Label, Statement, StatementForm};
use crate::diagnostic::{Result, Severity, Span};
use crate::lexer::Kind;

pub(super) type Labels = Vec<(Span, Label)>;

impl Parser {
    pub(super) fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Result<(Labels, StatementForm)>) -> Statement {
        let start = self.at;
        let span = self.peek().span;
        let (labels, form) = self.nested(read).unwrap_or_else(|error| {
            // A block that was read before the error is not read again, or nested errors would double the work.
            let skips_blocks = error.severity == Severity::Unsupported
                || self.tokens[start..self.at].iter().any(|token| token.is("{"));
            self.errors.push(error);
            self.at = start;
            (Vec::new(), self.broken_statement(skips_blocks))
        });
        Statement { span, end: self.span(), labels, form: Box::new(form) }
    }

    fn broken_statement(&mut self, skips_blocks: bool) -> StatementForm {
        let start = self.at;
        let is_for = self.peek().is("for");
        let is_typedef = self.peek().is("typedef");
        let is_do = self.peek().is("do");
        let mut names = Vec::new();
        let mut blocks = Vec::new();
        let mut brackets = 0;
        let mut braces = 0;
        while !self.is_done() {
            if braces == 0 && self.peek().is("}") && self.at > start {
                break;
            }
            let before = &self.tokens[self.at.saturating_sub(2).max(start)..self.at];
            let holds_statements = !before.iter().any(|token| ["=", "struct", "union", "enum"].contains(&&*token.text));
            let token = self.next();
            let is_last = match &*token.text {
                "{" if braces == 0 && holds_statements && !skips_blocks => {
                    // The block's own statements are one level deeper.
                    self.depth += 1;
                    blocks.push(self.scoped(Self::block));
                    self.depth -= 1;
                    true
                }
                "{" | "}" => {
                    braces += if token.is("{") { 1 } else { -1 };
                    braces <= 0 && !is_do && (self.is_past_line(token.span.line) || self.peek().is("}"))
                }
                ";" => braces <= 0 && (brackets <= 0 || !is_for),
                _ => {
                    brackets += i32::from(token.is("(")) - i32::from(token.is(")"));
                    names.extend((token.kind == Kind::Name).then_some(token.text));
                    false
                }
            };
            if is_last && !self.peek().is("else") {
                break;
            }
        }
        if let Some(name) = names.last().filter(|_| is_typedef) {
            self.declare(name, Meaning::OtherType);
        }
        StatementForm::Broken { names, blocks }
    }
}
