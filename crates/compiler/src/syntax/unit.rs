//! A whole source: the declarations that stand outside any function.

use ndrange_source::Headers;

use super::images;
use super::parser::Parser;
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
        let span = self.peek().span;
        let last = &self.tokens[self.at.saturating_sub(1)];
        let follows_a_body = self.at > 0 && last.is("}");
        let closed_on = last.span.line;
        let unmatched = if self.starts_type(0) { None } else { self.unmatched_brace() };
        let error = match unmatched {
            Some(brace) if brace == self.at => {
                span.error("This “}” closes nothing. Delete it, or look for a missing “{” above.")
            }
            Some(_) if follows_a_body => span.error(format!(
                "This stands outside any function, as the “}}” on line {} ended one. Is that one too many?",
                headers.name(closed_on)
            )),
            _ => return self.declaration().map(StatementForm::Declaration),
        };
        self.errors.push(error);
        self.at = unmatched.map_or(self.at, |brace| brace + 1);
        Ok(StatementForm::Empty)
    }

    fn unmatched_brace(&self) -> Option<usize> {
        let mut depth = 0;
        (self.at..self.tokens.len()).find(|&place| {
            depth += i32::from(self.tokens[place].is("{")) - i32::from(self.tokens[place].is("}"));
            depth < 0
        })
    }
}
