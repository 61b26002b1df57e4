//! A whole source: the declarations that stand outside any function.

use ndrange_source::Headers;

use super::images;
use super::parser::Parser;
use super::recovery::STRAY_BRACE;
use super::tree::{StatementForm, Unit};
use crate::diagnostic::Result;
use crate::lexer::Token;
use crate::semantics::Semantics;

pub fn parse(mut tokens: Vec<Token>, headers: &Headers) -> Unit {
    let left_out = images::leave_out(&mut tokens);
    let mut parser = Parser::new(tokens, &Semantics::OPENCL);
    let mut items = Vec::new();
    while !parser.is_done() {
        if !parser.take(";") {
            items.push(parser.recovering(|parser| Ok((Vec::new(), parser.item(headers)?))));
        }
    }
    Unit { items, errors: parser.errors, left_out }
}

impl Parser {
    fn item(&mut self, headers: &Headers) -> Result<StatementForm> {
        if !self.starts_type(0)
            && let Some(brace) = self.unmatched_brace()
            && let Some(message) = self.explain_unmatched(brace, headers)
        {
            self.errors.push(self.peek().span.error(message));
            self.position = brace + 1;
            return Ok(StatementForm::Empty);
        }
        self.declaration().map(StatementForm::Declaration)
    }

    /// What went wrong, if the closing brace at this position shows it.
    fn explain_unmatched(&self, brace: usize, headers: &Headers) -> Option<String> {
        if brace == self.position {
            return Some(STRAY_BRACE.into());
        }
        let previous = self.tokens[..self.position].last()?;
        if !previous.is("}") {
            return None;
        }
        let line = headers.name(previous.span.line);
        Some(format!("This stands outside any function, as the “}}” on line {line} ended one. Is that one too many?"))
    }

    /// The position of the next closing brace that has no opening one after here.
    fn unmatched_brace(&self) -> Option<usize> {
        let mut depth = 0;
        for position in self.position..self.tokens.len() {
            depth += self.tokens[position].depth_change("{", "}");
            if depth < 0 {
                return Some(position);
            }
        }
        None
    }
}
