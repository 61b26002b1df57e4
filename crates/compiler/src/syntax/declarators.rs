//! The grammar of the stars and brackets around a name.

use ndrange_text::quoted;

use super::parser::Parser;
use super::tree::{Declarator, Derivation, Qualifiers, TypeName};
use crate::diagnostic::Result;
use crate::lexer::Kind;

impl Parser {
    /// The stars before a name, and C++'s `&` if that follows them.
    pub(super) fn pointers(&mut self) -> Result<Declarator> {
        let mut derivations = Vec::new();
        while self.take("*") {
            let mut qualifiers = Qualifiers::default();
            while self.qualifier(&mut qualifiers) || self.attributes(&mut Vec::new())? {}
            derivations.push(Derivation::Pointer(qualifiers));
        }
        let is_to_rvalue = self.is_cpp() && self.take("&&");
        let is_reference = is_to_rvalue || (self.is_cpp() && self.take("&"));
        while is_reference && self.qualifier(&mut Qualifiers::default()) {}
        Ok(Declarator { derivations, is_reference, is_to_rvalue, ..Declarator::empty(self.span()) })
    }

    /// It stops before a function's parameters.
    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        let mut inner = self.pointers()?;
        let mut derivations = std::mem::take(&mut inner.derivations);
        // Brackets group a pointer with its name, as in `(*row)[4]`.
        if (self.ahead(1).is("*") || (self.is_cpp() && self.ahead(1).is("&"))) && self.take("(") {
            inner = self.nested(Self::declarator)?;
            self.expect(")")?;
            if self.peek().is("(") {
                if self.semantics.has_function_pointers {
                    return self.span().unsupported("NDRange Lab does not take pointers to functions. Use a template.");
                }
                return self.span().invalid(format!("{} has no pointers to functions.", self.semantics.words.language));
            }
        } else if self.peek().kind == Kind::Name {
            inner.name = Some(self.name()?.text);
            inner.span = self.span();
        }
        let mut arrays = Vec::new();
        while self.take("[") {
            while self.qualifier(&mut Qualifiers::default()) {}
            arrays.push(Derivation::Array(if self.peek().is("]") { None } else { Some(self.conditional()?) }));
            self.expect("]")?;
        }
        self.attributes(&mut inner.attributes)?;
        derivations.extend(arrays.into_iter().rev().chain(inner.derivations));
        Ok(Declarator { derivations, ..inner })
    }

    pub(super) fn type_with_declarator(&mut self) -> Result<TypeName> {
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? })
    }

    /// The type in a cast or in `sizeof`, up to and with the closing bracket.
    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let specifiers = self.nested(Self::specifiers)?;
        let declarator = self.nested(Self::declarator)?;
        if let Some(name) = &declarator.name {
            return declarator.span.invalid(format!("A “)” is missing before {}.", quoted(name)));
        }
        self.expect(")")?;
        Ok(TypeName { specifiers, declarator })
    }
}
