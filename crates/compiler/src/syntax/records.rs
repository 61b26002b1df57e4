//! The grammar of structs, unions and enums.

use std::rc::Rc;

use super::parser::{Meaning, Parser};
use super::tree::{BaseType, Class, Declarator, Name, Record, Specifiers};
use crate::diagnostic::Result;
use crate::lexer::Kind;

/// The members that one declaration makes.
type Members = (Specifiers, Vec<Declarator>);

impl Parser {
    /// The name that may follow `struct`, `union` or `enum`.
    fn tag(&mut self) -> Result<Option<Name>> {
        if self.peek().kind != Kind::Name {
            return Ok(None);
        }
        let token = self.next();
        let text = if self.is_cpp() { self.tag_as_type(token.text)? } else { token.text };
        Ok(Some(Name { text, span: token.span }))
    }

    /// In C++, a tag is the name of a type too. This declares it if it is new, and gives its whole name.
    fn tag_as_type(&mut self, tag: Rc<str>) -> Result<Rc<str>> {
        if self.meaning(&tag) == Meaning::TypeTemplate && self.peek().is("<") {
            self.template_arguments()?;
        }
        let defines_new_type = self.peek().is("{") && self.meaning(&tag) != Meaning::TypeTemplate;
        if self.is_typedef(&tag) && !defines_new_type {
            return Ok(self.resolved(&tag));
        }
        let name = self.qualified(tag);
        self.declare(&name, Meaning::OtherType);
        Ok(name)
    }

    /// Reads on from `struct`, `class` or `union`.
    pub(super) fn record(&mut self, is_union: bool) -> Result<Record> {
        let mut attributes = Vec::new();
        let mut class = Class::default();
        self.attributes(&mut attributes)?;
        let tag = self.tag()?;
        if self.is_cpp() && self.peek().is(":") {
            return self.span().unsupported("NDRange Lab does not take structs that inherit from others.");
        }
        let packing = self.peek().packing;
        if !self.take("{") {
            return Ok(Record { tag, is_union, members: None, attributes, packing, class });
        }
        let owner = tag.as_ref().map_or("", |tag| &tag.text);
        // Only in C++ is a struct a scope.
        let members = if self.is_cpp() {
            self.scoped(|parser| parser.record_body(&mut class, owner))?
        } else {
            self.record_body(&mut class, owner)?
        };
        self.attributes(&mut attributes)?;
        Ok(Record { tag, is_union, members: Some(members), attributes, packing, class })
    }

    /// Reads up to and with the closing brace.
    fn record_body(&mut self, class: &mut Class, owner: &str) -> Result<Vec<Members>> {
        let mut members = Vec::new();
        while !self.take("}") {
            if self.is_cpp() && self.class_part(class, owner)? {
                continue;
            }
            members.push(self.members(class)?);
        }
        Ok(members)
    }

    /// Reads up to and with a semicolon.
    fn members(&mut self, class: &mut Class) -> Result<Members> {
        let specifiers = self.specifiers()?;
        let mut declarators = vec![self.member(class)?];
        while self.take(",") {
            declarators.push(self.member(class)?);
        }
        self.expect_semicolon()?;
        Ok((specifiers, declarators))
    }

    fn member(&mut self, class: &mut Class) -> Result<Declarator> {
        let declarator = self.declarator()?;
        let is_bit_field = self.peek().is(":");
        if self.is_cpp() && (is_bit_field || declarator.is_reference) {
            return self.span().unsupported("NDRange Lab does not take bit-fields or references as members.");
        }
        if is_bit_field {
            let language = self.semantics.words.language;
            return self.span().invalid(format!("{language} has no bit-fields. Use shifts and masks."));
        }
        // Only a struct or a union that is defined in place may go without a name.
        if declarator.name.is_none() && !self.tokens[self.position - 1].is("}") {
            return self.span().invalid(format!("A member's name is missing {}.", self.before()));
        }
        if self.is_cpp()
            && let Some(name) = &declarator.name
        {
            self.declare(name, Meaning::Value);
            if self.take("=") || self.peek().is("{") {
                class.defaults.push((name.clone(), Rc::new(self.initializer()?)));
            }
        }
        Ok(declarator)
    }

    /// Reads on from `enum`.
    pub(super) fn enumeration(&mut self) -> Result<BaseType> {
        let is_scoped = self.is_cpp() && (self.take("class") || self.take("struct"));
        let tag = self.tag()?;
        let underlying =
            if self.is_cpp() && self.take(":") { Some(Box::new(self.nested(Self::specifiers)?)) } else { None };
        let has_body = self.take("{");
        let mut enumerators = Vec::new();
        while has_body && !self.take("}") {
            let Name { text, span } = self.name()?;
            let text = match &tag {
                Some(tag) if is_scoped => format!("{}::{text}", tag.text).into(),
                _ => self.qualified(text),
            };
            self.declare(&text, Meaning::Value);
            let value = self.optional("=", Self::conditional)?;
            enumerators.push((Name { text, span }, value));
            if !self.peek().is("}") {
                self.expect(",")?;
            }
        }
        let tag = if self.is_cpp() { tag } else { None };
        Ok(BaseType::Enumeration { tag, underlying, is_scoped, enumerators })
    }
}
