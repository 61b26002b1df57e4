//! The grammar of declarations: of variables, parameters and functions.

use std::rc::Rc;

use super::language::HostLanguage;
use super::parser::Parser;
use super::syntax::{Declaration, Function, Name, Statement, Type};

impl Parser<'_> {
    /// Reads a type and the name after it, if there are both before `end`.
    fn typed_name(&mut self, end: usize) -> Option<Declaration> {
        let mut words = Vec::new();
        let mut is_indirect = false;
        let mut element = Type::Other;
        // A path such as `cl::NDRange` counts as one name.
        let mut names = 0;
        while self.position < end {
            match self.peek() {
                "*" | "&" | "&&" if names > 0 => is_indirect = true,
                "::" if names > 0 => names -= 1,
                // Java's `long[] sizes`.
                "[" if self.word(self.position + 1) == "]" && self.is_name(self.position + 2) => {
                    self.position += 1;
                    is_indirect = true;
                }
                "<" => {
                    let end = self.after_template(self.position)? - 1;
                    element = Type::named(&self.words(self.position + 1..end));
                    self.position = end;
                }
                word if self.is_name(self.position) && !["new", "await", "in", "of", "as"].contains(&word) => {
                    words.push(word);
                    names += 1;
                }
                _ => break,
            }
            self.position += 1;
        }
        if names < 2 || !self.is_name(self.position - 1) {
            return None;
        }
        let name = words.pop()?;
        let is_const = self.language == HostLanguage::C && words.iter().any(|word| word.starts_with("const"));
        let ty = match (Type::named(&words), element) {
            (Type::Vector(_), Type::Number(scalar)) => Type::Vector(Some(scalar)),
            (ty, _) => ty,
        };
        Some(Declaration { name: name.into(), ty, is_const, is_indirect, ..Declaration::default() })
    }

    /// One function, or any number of variables.
    pub fn declarations(&mut self) -> Option<Statement> {
        if self.language == HostLanguage::Python {
            return None;
        }
        let first = self.typed_name(self.tokens.len())?;
        // Words such as `const` may stand between a function's parameters and its body.
        let body = (self.closer(self.position) + 1..).find(|&index| !self.is_name(index))?;
        if self.peek() == "(" && ["{", ":"].contains(&self.word(body)) {
            return self.function(first.name, if first.is_indirect { Type::Other } else { first.ty });
        }
        let ty = first.ty;
        let is_const = first.is_const;
        let mut declarations = vec![self.declarator(first)?];
        while self.take(",") {
            let is_indirect = self.take("*") || self.take("&");
            let next = Declaration { name: self.name()?, ty, is_const, is_indirect, ..Declaration::default() };
            declarations.push(self.declarator(next)?);
        }
        self.ended(Statement::Sequence(declarations.into_iter().map(Statement::Declare).collect()))
    }

    /// Reads what follows a declared name.
    fn declarator(&mut self, mut declaration: Declaration) -> Option<Declaration> {
        // Rust, TypeScript and WGSL put the type after the name.
        if self.take(":") {
            declaration.ty = Type::named(&[self.peek()]);
            self.position = self.find(&["=", ",", ";", ")"]);
        }
        while self.peek() == "[" {
            declaration.is_indirect = true;
            declaration.lengths.push(self.bracketed());
        }
        if self.peek() == "(" {
            declaration.constructor_arguments = Some(self.list());
        } else if self.take("=") || self.peek() == "{" {
            declaration.value = Some(self.value()?);
        }
        Some(declaration)
    }

    pub fn parameter(&mut self, end: usize) -> Option<Declaration> {
        let start = self.position;
        if let Some(declaration) = self.typed_name(end) {
            // An array among the parameters is only a pointer.
            return Some(Declaration { lengths: Vec::new(), ..self.declarator(declaration)? });
        }
        // The languages that give a parameter no type pass lists by reference.
        self.position = start;
        let name = self.name()?;
        self.declarator(Declaration { name, ty: Type::Inferred, is_indirect: true, ..Declaration::default() })
    }

    pub fn parameters(&mut self) -> Vec<Declaration> {
        let end = self.closer(self.position);
        let mut parameters = Vec::new();
        self.position += 1;
        while self.position < end {
            let start = self.position;
            parameters.push(self.parameter(end).unwrap_or_default());
            self.position = self.position.clamp(start, end);
            self.position = self.find_before(&[","], end) + 1;
        }
        self.position = end + 1;
        parameters
    }

    /// A function goes into `functions`, and leaves an empty statement where it stood.
    pub fn function(&mut self, name: Name, returns: Type) -> Option<Statement> {
        if self.peek() != "(" {
            return None;
        }
        let parameters = self.parameters();
        self.position = self.find(&[if self.language == HostLanguage::Python { ":" } else { "{" }, ";"]);
        self.take(":");
        let body = self.statement();
        self.functions.push(Rc::new(Function { name, returns, parameters, body }));
        Some(Statement::NOTHING)
    }
}
