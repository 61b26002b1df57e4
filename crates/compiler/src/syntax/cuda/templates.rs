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
        let parameters = self.in_angles(Self::template_parameter)?;
        Ok(Some(Template { parameters, specialisation: None }))
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let value_type = if self.take("typename") || self.take("class") { None } else { Some(self.specifiers()?) };
        if self.peek().is("...") {
            return self.span().unsupported("NDRange Lab does not take templates with any number of arguments.");
        }
        let name = self.name()?;
        self.declare(&name.text, if value_type.is_none() { Meaning::OtherType } else { Meaning::Value });
        let default = self.optional("=", Self::template_argument)?;
        Ok(TemplateParameter { name, value_type, default })
    }

    pub(in crate::syntax) fn template_arguments(&mut self) -> Result<Vec<TemplateArgument>> {
        self.in_angles(Self::template_argument)
    }

    fn template_argument(&mut self) -> Result<TemplateArgument> {
        if self.starts_type(0)
            && let Some(ty) = self.attempt(Self::type_argument)
        {
            return Ok(TemplateArgument::Type(ty.into()));
        }
        self.conditional().map(TemplateArgument::Value)
    }

    /// Fails unless the type is the whole argument, since a value such as `int(4)` starts with a type too.
    fn type_argument(&mut self) -> Result<TypeName> {
        let ty = self.type_with_declarator()?;
        if self.peek().is_one_of(&[",", ">", ">>"]) { Ok(ty) } else { self.span().invalid("") }
    }

    /// Items with commas between them, from `<` to `>`.
    pub(super) fn in_angles<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("<")?;
        let items = self.with_angles(true, |parser| {
            let mut items = Vec::new();
            let mut has_more = !parser.peek().text.starts_with('>');
            while has_more {
                items.push(parser.nested(&mut read)?);
                has_more = parser.take(",");
            }
            Ok(items)
        })?;
        // The two halves of `>>` close two lists, and the second moves on.
        if self.peek().is(">>") {
            match self.half_closed.take() {
                Some(position) if position == self.position => self.position += 1,
                _ => self.half_closed = Some(self.position),
            }
            return Ok(items);
        }
        self.expect(">")?;
        Ok(items)
    }

    pub(super) fn launch(&mut self, context: &Rc<[Declaration]>, is_asked_for: bool) -> Result<Launch> {
        let name = self.name()?;
        let kernel = Name { text: self.resolved(&name.text), ..name };
        Ok(Launch { kernel, arguments: self.template_arguments()?, context: context.clone(), is_asked_for })
    }
}
