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
        while (declared.is_empty() && !self.peek().is(";")) || self.take(",") {
            let mut declarator = self.declarator()?;
            let name = declarator.name.clone().map_or_else(|| self.name().map(|name| name.text), Ok)?;
            let name = declarator.name.insert(self.qualified(name)).clone();
            self.declare(&name, self.meaning_of(&specifiers, &declarator));
            let what = if self.is_cpp() && (self.peek().is("(") || self.peek().is("{")) {
                Declared::Object(Some(self.direct_initializer()?))
            } else if self.take("(") {
                self.scoped(|parser| parser.function(&mut declarator))?
            } else {
                Declared::Object(if self.take("=") { Some(self.initializer()?) } else { None })
            };
            let has_body = matches!(what, Declared::Function { body: Some(_), .. });
            declared.push((declarator, what));
            if has_body {
                return Ok(Declaration { specifiers, declared });
            }
        }
        self.expect_semicolon().map(|()| Declaration { specifiers, declared })
    }

    fn meaning_of(&self, specifiers: &Specifiers, declarator: &Declarator) -> Meaning {
        match specifiers.is_typedef {
            true if self.is_vector(&specifiers.base) && declarator.derivations.is_empty() => Meaning::VectorType,
            true => Meaning::OtherType,
            false => Meaning::Value,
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
        Ok(Declared::Function { parameters, body: self.take("{").then(|| self.block()) })
    }

    pub(super) fn parameter(&mut self) -> Result<TypeName> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator()?;
        if let Some(name) = &declarator.name {
            self.declare(name, Meaning::Value);
        }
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
                return self.expect("=").map(|()| designators);
            }
        }
    }
}
