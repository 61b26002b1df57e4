//! `#pragma pack`, which limits the alignment of members in the structs that follow it.

use crate::diagnostic::{Result, Span};
use crate::lexer::{Kind, Token};

#[derive(Default)]
pub struct Packing {
    /// In bytes, or 0 for no limit.
    pub limit: u8,
    pushed: Vec<u8>,
}

impl Packing {
    /// `words` follow `pack`, as `(push, 1)` does.
    pub fn change(&mut self, span: Span, words: &[Token]) -> Result<()> {
        let mut words = words.iter().filter(|word| word.kind != Kind::Punctuator).peekable();
        if words.peek().is_none() {
            self.limit = 0;
        }
        for word in words {
            match &*word.text {
                "push" => self.pushed.push(self.limit),
                "pop" => self.limit = self.pushed.pop().unwrap_or(0),
                other => match other.parse() {
                    Ok(limit @ (0 | 1 | 2 | 4 | 8 | 16)) => self.limit = limit,
                    _ => return span.unsupported("NDRange Lab takes #pragma pack with push, pop, 1, 2, 4, 8 or 16."),
                },
            }
        }
        Ok(())
    }
}
