//! The grammar of templates: their parameters and their arguments.

use std::rc::Rc;

use super::tree::Launch;
use crate::diagnostic::Result;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Declaration, Name, Template, TemplateArgument, TemplateParameter, TypeName};

impl Parser {
    /// `None` unless `template` comes next. It declares the parameters in the present scope.
    pub(super) fn template(&mut self) -> Result<Option<Template>> {
        if !self.take("template") {
            return Ok(None);
        }
        self.in_angles(Self::template_parameter).map(|parameters| Some(Template { parameters, special: None }))
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let of = if self.take("typename") || self.take("class") { None } else { Some(self.specifiers()?) };
        if self.peek().is("...") {
            return self.span().unsupported("NDRange Lab does not take templates with any number of arguments.");
        }
        let name = self.name()?;
        self.declare(&name.text, if of.is_none() { Meaning::OtherType } else { Meaning::Value });
        let default = if self.take("=") { Some(self.template_argument()?) } else { None };
        Ok(TemplateParameter { name, of, default })
    }

    pub(in crate::syntax) fn template_arguments(&mut self) -> Result<Vec<TemplateArgument>> {
        self.in_angles(Self::template_argument)
    }

    fn template_argument(&mut self) -> Result<TemplateArgument> {
        let ty = |parser: &mut Self| {
            let ty = TypeName { specifiers: parser.specifiers()?, declarator: parser.declarator()? };
            if [",", ">", ">>"].contains(&&*parser.peek().text) { Ok(ty) } else { parser.span().invalid("") }
        };
        match self.starts_type(0).then(|| self.attempt(ty)).flatten() {
            Some(ty) => Ok(TemplateArgument::Type(ty.into())),
            None => self.conditional().map(TemplateArgument::Value),
        }
    }

    /// Items with commas between them, from `<` to `>`.
    pub(super) fn in_angles<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("<")?;
        let items = self.with_angles(true, |parser| {
            let mut items = Vec::new();
            while (items.is_empty() && !parser.peek().text.starts_with('>')) || (!items.is_empty() && parser.take(","))
            {
                items.push(parser.nested(&mut read)?);
            }
            Ok(items)
        })?;
        // The two halves of `>>` close two lists, and the second moves on.
        if self.peek().is(">>") {
            match self.half_closed.take() {
                Some(place) if place == self.at => self.at += 1,
                _ => self.half_closed = Some(self.at),
            }
            return Ok(items);
        }
        self.expect(">").map(|()| items)
    }

    pub(super) fn launch(&mut self, context: &Rc<[Declaration]>, is_asked_for: bool) -> Result<Launch> {
        let name = self.name()?;
        let kernel = Name { text: self.resolved(&name.text), ..name };
        Ok(Launch { kernel, arguments: self.template_arguments()?, context: context.clone(), is_asked_for })
    }
}
