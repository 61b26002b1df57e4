//! The grammar of variables, typedefs and functions.

use super::parser::{Meaning, Parser};
use super::tree::{BaseType, Declaration, Declarator, Declared, Designator, Entry, Initializer, Specifiers, TypeName};
use crate::diagnostic::Result;

impl Parser {
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if self.is_cpp() && self.take("using") {
            return self.alias();
        }
        let specifiers = self.specifiers()?;
        let mut declared = Vec::new();
        let mut has_more = !self.peek().is(";");
        while has_more {
            let mut declarator = self.declarator()?;
            let name = match declarator.name.take() {
                Some(name) => name,
                // The name is missing, and this says so.
                None => self.name()?.text,
            };
            let name = self.qualified(name);
            self.declare(&name, self.meaning_of(&specifiers, &declarator));
            declarator.name = Some(name);
            let what = if self.is_cpp() && self.peek().is_one_of(&["(", "{"]) {
                Declared::Object(Some(self.direct_initializer()?))
            } else if self.take("(") {
                self.scoped(|parser| parser.function(&mut declarator))?
            } else {
                Declared::Object(self.optional("=", Self::initializer)?)
            };
            let has_body = matches!(what, Declared::Function { body: Some(_), .. });
            declared.push((declarator, what));
            if has_body {
                return Ok(Declaration { specifiers, declared });
            }
            has_more = self.take(",");
        }
        self.expect_semicolon()?;
        Ok(Declaration { specifiers, declared })
    }

    fn meaning_of(&self, specifiers: &Specifiers, declarator: &Declarator) -> Meaning {
        if !specifiers.is_typedef {
            Meaning::Value
        } else if self.is_vector(&specifiers.base) && declarator.derivations.is_empty() {
            Meaning::VectorType
        } else {
            Meaning::OtherType
        }
    }

    pub(super) fn is_vector(&self, base: &BaseType) -> bool {
        match base {
            BaseType::BuiltIn(ty, _) => ty.lanes() > 1,
            BaseType::Typedef(name) => self.meaning(&name.text) == Meaning::VectorType,
            _ => false,
        }
    }

    /// Reads on from a function's opening bracket.
    fn function(&mut self, declarator: &mut Declarator) -> Result<Declared> {
        if self.ahead(1).is(")") {
            self.take("void");
        }
        let parameters = self.list(Self::parameter)?;
        self.attributes(&mut declarator.attributes)?;
        let body = if self.take("{") { Some(self.block()) } else { None };
        Ok(Declared::Function { parameters, body })
    }

    pub(super) fn parameter(&mut self) -> Result<TypeName> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator()?;
        if let Some(name) = &declarator.name {
            self.declare(name, Meaning::Value);
        }
        // Another type here shows that the comma before it is missing.
        if self.starts_type(0) {
            self.expect(",")?;
        }
        Ok(TypeName { specifiers, declarator })
    }

    pub(super) fn initializer(&mut self) -> Result<Initializer> {
        if !self.take("{") {
            return self.assignment().map(Initializer::Value);
        }
        let span = self.span();
        let mut entries = Vec::new();
        while !self.take("}") {
            entries.push(Entry { designators: self.designators()?, value: self.nested(Self::initializer)? });
            if !self.peek().is("}") {
                self.expect(if self.peek().is(";") { "}" } else { "," })?;
            }
        }
        Ok(Initializer::List(span, entries))
    }

    /// What may stand before a value in braces, as in `[2].x =`.
    fn designators(&mut self) -> Result<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.take("[") {
                designators.push(Designator::Index(self.conditional()?));
                self.expect("]")?;
            } else if self.take(".") {
                designators.push(Designator::Member(self.name()?));
            } else if designators.is_empty() {
                return Ok(designators);
            } else {
                self.expect("=")?;
                return Ok(designators);
            }
        }
    }
}
