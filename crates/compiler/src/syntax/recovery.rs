//! Finds the end of a statement that has an error, so that the next mistake can be reported too.

use super::parser::{Meaning, Parser};
use super::tree::{Label, Statement, StatementForm};
use crate::diagnostic::{Result, Severity, Span};
use crate::lexer::Kind;

pub(super) const STRAY_BRACE: &str = "This “}” closes nothing. Delete it, or look for a missing “{” above.";

pub(super) type Labels = Vec<(Span, Label)>;

impl Parser {
    /// Reads a statement with `read`. If that fails, it keeps the error and gives a broken statement.
    pub(super) fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Result<(Labels, StatementForm)>) -> Statement {
        let start = self.position;
        let span = self.peek().span;
        let (labels, form) = match self.nested(read) {
            Ok(statement) => statement,
            Err(error) => {
                // A block that was read before the error is not read again, or nested errors would double the work.
                let has_read_block = self.tokens[start..self.position].iter().any(|token| token.is("{"));
                let skips_blocks = has_read_block || error.severity == Severity::Unsupported;
                self.errors.push(error);
                self.position = start;
                (Vec::new(), self.broken_statement(skips_blocks))
            }
        };
        Statement { span, end: self.span(), labels, form: Box::new(form) }
    }

    /// Passes over a statement by its punctuation alone, and notes its names and its blocks.
    fn broken_statement(&mut self, skips_blocks: bool) -> StatementForm {
        let start = self.position;
        let is_for = self.peek().is("for");
        let is_typedef = self.peek().is("typedef");
        let is_do = self.peek().is("do");
        let mut names = Vec::new();
        let mut blocks = Vec::new();
        let mut brackets = 0;
        let mut braces = 0;
        while !self.is_done() {
            if braces == 0 && self.peek().is("}") && self.position > start {
                break;
            }
            // A brace that closely follows one of these holds values or members.
            let before = &self.tokens[self.position.saturating_sub(2).max(start)..self.position];
            let holds_statements = !before.iter().any(|token| token.is_one_of(&["=", "struct", "union", "enum"]));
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
                    braces += token.depth_change("{", "}");
                    braces <= 0 && !is_do && (self.is_past_line(token.span.line) || self.peek().is("}"))
                }
                ";" => braces <= 0 && (brackets <= 0 || !is_for),
                _ => {
                    brackets += token.depth_change("(", ")");
                    if token.kind == Kind::Name {
                        names.push(token.text);
                    }
                    false
                }
            };
            if is_last && !self.peek().is("else") {
                break;
            }
        }
        if is_typedef && let Some(name) = names.last() {
            self.declare(name, Meaning::OtherType);
        }
        StatementForm::Broken { names, blocks }
    }
}
