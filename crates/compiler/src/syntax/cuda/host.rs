//! Passes over host code by its brackets alone, and picks out of it the launches of templates.

use std::rc::Rc;

use super::tree::Launch;
use crate::lexer::{Kind, Token};
use crate::syntax::keywords::is_cuda_space;
use crate::syntax::parser::{Meaning, Parser};

const RECORD_WORDS: [&str; 4] = ["struct", "class", "union", "enum"];

/// One declaration, as far as its brackets tell.
pub struct Outline {
    /// Just past its last token.
    pub end: usize,
    /// Among the tokens, where a function's name stands.
    pub function: Option<usize>,
    pub is_for_device: bool,
    pub is_kernel: bool,
    pub is_type: bool,
    /// All that it may declare.
    pub names: Vec<Rc<str>>,
}

fn depth_change(token: &Token) -> i32 {
    match &*token.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

impl Parser {
    pub(super) fn outline(&self) -> Outline {
        let tokens = &self.tokens;
        let last = self.tokens.len() - 1;
        let mut outline = Outline {
            end: last,
            function: None,
            is_for_device: false,
            is_kernel: false,
            is_type: false,
            names: Vec::new(),
        };
        let mut depth = 0;
        let mut is_in_head = true;
        let mut is_operator = false;
        for place in self.at..last {
            let token = &tokens[place];
            let next = &tokens[place + 1];
            if depth == 0 && is_in_head {
                let is_device_word = is_cuda_space(&token.text);
                // A macro from a missing header may stand alone, with no semicolon.
                if outline.function == Some(self.at) && token.starts_line && (is_device_word || token.is("template")) {
                    return Outline { end: place, ..outline };
                }
                outline.is_for_device |= is_device_word || token.is("constexpr");
                outline.is_kernel |= token.is("__global__");
                outline.is_type |= RECORD_WORDS.contains(&&*token.text) || token.is("typedef") || token.is("using");
                is_operator |= token.text.ends_with("operator");
                let is_name = token.kind == Kind::Name && !token.is("__attribute__") && !token.is("decltype");
                let is_called = |at: usize| tokens[at].is("(") && !tokens[(at + 1).min(last)].is("*");
                if outline.function.is_none() && (is_operator || (is_name && is_called(self.past_angles(place + 1)))) {
                    outline.function = Some(place);
                }
                is_in_head = !(token.is("{") || (token.is("=") && !is_operator));
            }
            if depth == 0 && token.kind == Kind::Name && ["=", "[", ",", ";", "{", "(", ":"].contains(&&*next.text) {
                outline.names.push(token.text.clone());
            }
            depth += depth_change(token);
            let ends_body = token.is("}") && outline.function.is_some() && !next.is(",") && !next.is("{");
            if depth < 0 || (depth == 0 && (token.is(";") || ends_body)) {
                return Outline { end: (place + usize::from(depth == 0)).max(self.at + 1), ..outline };
            }
        }
        outline
    }

    /// Past the template arguments that start at `start`, as in the specialisation `total<0>(int)`, if any do.
    fn past_angles(&self, start: usize) -> usize {
        let mut depth = 0;
        for (place, token) in self.tokens.iter().enumerate().skip(start).take(100) {
            depth += match &*token.text {
                "<" => 1,
                ">" => -1,
                ">>" => -2,
                ";" | "{" => break,
                _ if depth == 0 => return place,
                _ => 0,
            };
        }
        start
    }

    /// Those between here and `end` that have template arguments.
    pub(super) fn launches_before(&mut self, end: usize) -> Vec<Launch> {
        let is_launched = |place: &usize| {
            let statement = self.tokens[*place..end].iter().take(100).take_while(|token| !token.is(";"));
            self.tokens[place + 1].is("<")
                && self.meaning(&self.tokens[*place].text) == Meaning::FunctionTemplate
                && statement.into_iter().any(|token| token.is("<<"))
        };
        let places = Vec::from_iter((self.at..end).filter(is_launched).take(16));
        if places.is_empty() {
            return Vec::new();
        }
        let starts_constant = |place: &usize| {
            ["const", "constexpr", "typedef", "using"].contains(&&*self.tokens[*place].text)
                && [";", "{", "}", "static"].contains(&&*self.tokens[place - 1].text)
        };
        let constants = Vec::from_iter((self.at + 1..end).filter(starts_constant).take(64));
        self.scoped(|parser| {
            let context =
                Rc::from_iter(constants.into_iter().filter_map(|place| parser.attempt_at(place, Self::declaration)));
            places
                .into_iter()
                .filter_map(|place| parser.attempt_at(place, |parser| parser.launch(&context, false)))
                .collect()
        })
    }
}
