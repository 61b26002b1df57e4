//! The grammar of CUDA's functions, methods and constructors.

use std::rc::Rc;

use super::host::Outline;
use super::not_taken::refuse_what_is_not_taken;
use super::tree::{CONSTRUCTOR, CONVERSION};
use crate::diagnostic::Result;
use crate::lexer::Kind;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Callable, Declarator, Expression, Initializer, Name, Template, TypeName};

/// Words that may stand before a constructor or a conversion, which start with no type.
const LEADING: [&str; 5] = ["__device__", "explicit", "constexpr", "inline", "friend"];

impl Parser {
    /// The present scope must be its own. `owner` is the struct that it stands in.
    pub(super) fn callable(
        &mut self,
        template: Option<Template>,
        outline: &Outline,
        owner: Option<&str>,
    ) -> Result<Callable> {
        let start = self.at;
        let name_at = outline.function.unwrap_or(self.at);
        refuse_what_is_not_taken(&self.tokens[start..outline.end])?;
        let has = |word: &str| self.tokens[start..name_at].iter().any(|token| token.is(word));
        let is_static = has("static") || has("friend");
        let is_constexpr = has("constexpr");
        let is_template = template.is_some();
        let mut template = template.unwrap_or_default();
        let (returns, name) = self.returns_and_name(name_at, owner)?;
        if self.peek().is("<") {
            template.special = Some(self.template_arguments()?);
        }
        // It may call itself, so its name is declared before its body.
        let name = if owner.is_some() {
            name
        } else {
            self.declare_outside(name, if is_template { Meaning::FunctionTemplate } else { Meaning::Value })
        };
        if let Some(outer) = self.scopes.len().checked_sub(2).filter(|_| is_template && owner.is_some()) {
            self.namespaces.method_templates.insert(name.text.clone());
            self.scopes[outer].insert(name.text.clone(), Meaning::FunctionTemplate);
        }
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.take("void");
        }
        let parameters = self.list(Self::parameter_with_default)?;
        let is_const = self.take("const");
        self.take("noexcept");
        self.attributes(&mut Vec::new())?;
        let returns = if self.take("->") { Some(self.abstract_type()?) } else { returns };
        let initializers = if self.take(":") { self.member_initializers()? } else { Vec::new() };
        let outer_errors = std::mem::take(&mut self.errors);
        let body = self.take("{").then(|| self.block());
        let errors = std::mem::replace(&mut self.errors, outer_errors);
        if body.is_none() {
            self.expect_semicolon()?;
        }
        Ok(Callable {
            name,
            template,
            returns,
            parameters,
            is_kernel: outline.is_kernel,
            is_static,
            is_const,
            is_constexpr,
            initializers,
            body,
            errors,
        })
    }

    fn returns_and_name(&mut self, name_at: usize, owner: Option<&str>) -> Result<(Option<TypeName>, Name)> {
        let written = self.tokens[name_at].clone();
        let named = |text: String| Name { text: text.into(), span: written.span };
        let (outside, own) =
            written.text.rsplit_once("::").map_or((None, &*written.text), |(outside, own)| (Some(outside), own));
        let prefix = outside.map_or(String::new(), |outside| format!("{outside}::"));
        if self.tokens[self.at..name_at].iter().all(|token| LEADING.contains(&&*token.text)) {
            self.at = name_at + 1;
            return match outside.or(owner).and_then(|owner| owner.rsplit("::").next()) {
                _ if own == "operator" => Ok((Some(self.abstract_type()?), named(prefix + CONVERSION))),
                Some(owner) if owner == own => Ok((None, named(prefix + CONSTRUCTOR))),
                _ => written.span.invalid(format!("A type is missing before {own}. A kernel's is void.")),
            };
        }
        let returns = self.abstract_type()?;
        if self.peek().is("::") || self.ahead(1).is("::") {
            return self.span().unsupported("NDRange Lab takes a template's methods only within the struct.");
        }
        let name = self.name()?;
        if own != "operator" {
            return Ok((Some(returns), name));
        }
        let mut symbol = self.next().text.to_string();
        if ["(", "["].contains(&&*symbol) {
            symbol += &self.next().text;
        }
        Ok((Some(returns), named(format!("{prefix}operator{symbol}"))))
    }

    /// A type with its stars, before any name.
    pub(in crate::syntax) fn abstract_type(&mut self) -> Result<TypeName> {
        let specifiers = self.specifiers()?;
        let (derivations, is_reference) = self.pointers()?;
        Ok(TypeName {
            specifiers,
            declarator: Declarator { span: self.span(), name: None, derivations, is_reference, attributes: Vec::new() },
        })
    }

    /// Declares a name in the scope around the present one, which is a function's or a template's own.
    pub(super) fn declare_outside(&mut self, name: Name, meaning: Meaning) -> Name {
        let own = self.scopes.pop();
        let text = if name.text.starts_with("operator") { name.text } else { self.qualified(name.text) };
        // An overload that is no template must not hide one that is.
        if meaning != Meaning::Value
            || self.scopes.last().and_then(|scope| scope.get(&text)) != Some(&Meaning::FunctionTemplate)
        {
            self.declare(&text, meaning);
        }
        self.scopes.extend(own);
        Name { text, ..name }
    }

    fn parameter_with_default(&mut self) -> Result<(TypeName, Option<Expression>)> {
        Ok((self.parameter()?, if self.take("=") { Some(self.assignment()?) } else { None }))
    }

    fn member_initializers(&mut self) -> Result<Vec<(Name, Initializer)>> {
        let mut initializers = Vec::new();
        while initializers.is_empty() || self.take(",") {
            if self.peek().kind != Kind::Name {
                self.name()?;
            }
            let token = self.next();
            initializers.push((Name { text: Rc::clone(&token.text), span: token.span }, self.direct_initializer()?));
        }
        Ok(initializers)
    }

    /// `(1, 2)` or `{1, 2}`.
    pub(in crate::syntax) fn direct_initializer(&mut self) -> Result<Initializer> {
        if self.peek().is("{") {
            return self.nested(Self::initializer);
        }
        self.expect("(")?;
        Ok(Initializer::Arguments(self.span(), self.list(Self::assignment)?))
    }
}
