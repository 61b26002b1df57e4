//! Passes over host code by its brackets alone, and picks out of it the launches of templates.

use std::rc::Rc;

use super::tree::Launch;
use crate::lexer::{Kind, Token};
use crate::syntax::keywords::is_cuda_space;
use crate::syntax::parser::{Meaning, Parser};

/// How far to look for the end of template arguments, or of a launch. Any further, and the work could be quadratic.
const MAX_LOOKAHEAD: usize = 100;

/// The most launches, and the most constants and typedefs, that are read from one host function.
const MAX_LAUNCHES: usize = 16;
const MAX_CONSTANTS: usize = 64;

/// One declaration, as far as its brackets tell.
#[derive(Default)]
pub struct Outline {
    /// The position just past its last token.
    pub end: usize,
    /// The position of its name, if it is a function.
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
    /// Looks over the next declaration without reading it.
    pub(super) fn outline(&self) -> Outline {
        let last = self.tokens.len() - 1;
        let mut outline = Outline { end: last, ..Outline::default() };
        let mut depth = 0;
        // The head is what stands before a body or a value.
        let mut is_in_head = true;
        let mut is_operator = false;
        for position in self.position..last {
            let token = &self.tokens[position];
            let next = &self.tokens[position + 1];
            if depth == 0 && is_in_head {
                let is_device_word = is_cuda_space(&token.text);
                // A macro from a missing header may stand alone, with no semicolon.
                if outline.function == Some(self.position)
                    && token.starts_line
                    && (is_device_word || token.is("template"))
                {
                    return Outline { end: position, ..outline };
                }
                outline.is_for_device |= is_device_word || token.is("constexpr");
                outline.is_kernel |= token.is("__global__");
                outline.is_type |= token.is_one_of(&["struct", "class", "union", "enum", "typedef", "using"]);
                is_operator |= token.text.ends_with("operator");
                if outline.function.is_none() && (is_operator || self.is_function_name(position)) {
                    outline.function = Some(position);
                }
                is_in_head = !token.is("{") && (!token.is("=") || is_operator);
            }
            if depth == 0 && token.kind == Kind::Name && next.is_one_of(&["=", "[", ",", ";", "{", "(", ":"]) {
                outline.names.push(token.text.clone());
            }
            depth += depth_change(token);
            if depth < 0 {
                // This bracket closes something around the declaration.
                return Outline { end: position.max(self.position + 1), ..outline };
            }
            // A constructor's initializers may have braces too, but a comma or the body follows those.
            let ends_body = token.is("}") && outline.function.is_some() && !next.is_one_of(&[",", "{"]);
            if depth == 0 && (token.is(";") || ends_body) {
                return Outline { end: position + 1, ..outline };
            }
        }
        outline
    }

    /// Whether a name stands here with parameters after it. A bracket with a star holds a pointer instead.
    fn is_function_name(&self, position: usize) -> bool {
        let token = &self.tokens[position];
        if token.kind != Kind::Name || token.is_one_of(&["__attribute__", "decltype"]) {
            return false;
        }
        let bracket = self.past_angles(position + 1);
        self.tokens[bracket].is("(") && !self.tokens.get(bracket + 1).is_some_and(|next| next.is("*"))
    }

    /// The position past the template arguments that start at `start`, as in the specialisation `total<0>(int)`, if any do.
    fn past_angles(&self, start: usize) -> usize {
        let mut depth = 0;
        for (position, token) in self.tokens.iter().enumerate().skip(start).take(MAX_LOOKAHEAD) {
            depth += match &*token.text {
                "<" => 1,
                ">" => -1,
                ">>" => -2,
                ";" | "{" => break,
                _ if depth == 0 => return position,
                _ => 0,
            };
        }
        start
    }

    /// The launches between here and `end` that have template arguments.
    pub(super) fn launches_before(&mut self, end: usize) -> Vec<Launch> {
        let launches = (self.position..end).filter(|&position| self.starts_template_launch(position, end));
        let launches = Vec::from_iter(launches.take(MAX_LAUNCHES));
        if launches.is_empty() {
            return Vec::new();
        }
        let constants = (self.position + 1..end).filter(|&position| self.starts_constant(position));
        let constants = Vec::from_iter(constants.take(MAX_CONSTANTS));
        self.scoped(|parser| {
            let context =
                constants.into_iter().filter_map(|position| parser.attempt_at(position, Self::declaration)).collect();
            let read_launch = |parser: &mut Self| parser.launch(&context, false);
            launches.into_iter().filter_map(|position| parser.attempt_at(position, read_launch)).collect()
        })
    }

    fn starts_template_launch(&self, position: usize, end: usize) -> bool {
        let mut statement = self.tokens[position..end].iter().take(MAX_LOOKAHEAD).take_while(|token| !token.is(";"));
        self.tokens[position + 1].is("<")
            && self.meaning(&self.tokens[position].text) == Meaning::FunctionTemplate
            && statement.any(|token| token.is("<<"))
    }

    /// Whether a statement starts here that declares a constant or a type, which template arguments could name.
    fn starts_constant(&self, position: usize) -> bool {
        self.tokens[position].is_one_of(&["const", "constexpr", "typedef", "using"])
            && self.tokens[position - 1].is_one_of(&[";", "{", "}", "static"])
    }
}
