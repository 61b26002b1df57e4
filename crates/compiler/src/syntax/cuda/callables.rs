//! The grammar of CUDA's functions, methods and constructors.

use super::host::Outline;
use super::not_taken::refuse_what_is_not_taken;
use super::tree::{CONSTRUCTOR, CONVERSION};
use crate::diagnostic::Result;
use crate::lexer::Kind;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Block, Callable, Expression, Initializer, Name, Template, TypeName};

/// Words that may stand before a constructor or a conversion, which start with no type.
const LEADING_WORDS: [&str; 5] = ["__device__", "explicit", "constexpr", "inline", "friend"];

impl Parser {
    /// The present scope must be its own. `owner` is the struct that it stands in.
    pub(super) fn callable(
        &mut self,
        template: Option<Template>,
        outline: &Outline,
        owner: Option<&str>,
    ) -> Result<Callable> {
        let start = self.position;
        let name_at = outline.function.unwrap_or(self.position);
        let has = |word: &str| self.tokens[start..name_at].iter().any(|token| token.is(word));
        let is_static = has("static") || has("friend");
        let is_constexpr = has("constexpr");
        let is_explicit = has("explicit");
        let is_for_host = is_constexpr && !has("__device__");
        let head = self.tokens[start..outline.end].split(|token| token.is("{")).next();
        refuse_what_is_not_taken(head.unwrap_or_default())?;
        let is_template = template.is_some();
        let mut template = template.unwrap_or_default();
        let (returns, name) = self.returns_and_name(name_at, owner)?;
        if self.peek().is("<") {
            template.specialisation = Some(self.template_arguments()?);
        } else if is_template && template.parameters.is_empty() {
            template.specialisation = Some(Vec::new());
        }
        // It may call itself, so its name is declared before its body.
        let name = if owner.is_some() {
            name
        } else {
            self.declare_outside(name, if is_template { Meaning::FunctionTemplate } else { Meaning::Value })
        };
        if is_template
            && owner.is_some()
            && let [.., struct_scope, _] = &mut self.scopes[..]
        {
            self.namespaces.method_templates.insert(name.text.clone());
            struct_scope.insert(name.text.clone(), Meaning::FunctionTemplate);
        }
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.take("void");
        }
        let parameters = self.list(Self::parameter_with_default)?;
        if name.text.ends_with("operator,") || (name.text.ends_with("operator&") && parameters.is_empty()) {
            return name.span.unsupported("NDRange Lab does not take an operator for the comma or for an address.");
        }
        let is_const = self.take("const");
        self.take("noexcept");
        self.attributes(&mut Vec::new())?;
        let returns = if self.take("->") { Some(self.abstract_type()?) } else { returns };
        let initializers = if self.take(":") { self.member_initializers()? } else { Vec::new() };
        // The errors in a body count only if the function is used.
        let outer_errors = std::mem::take(&mut self.errors);
        let body = if self.take("{") { Some(self.function_body(outline.end)) } else { None };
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
            is_explicit,
            is_for_host,
            position: start,
            initializers,
            body,
            errors,
        })
    }

    /// A body that uses what is not taken is left unread. Its function stays, so that no other overload takes its calls.
    fn function_body(&mut self, end: usize) -> Block {
        let tokens = self.tokens.get(self.position..end).unwrap_or_default();
        let Err(refusal) = refuse_what_is_not_taken(tokens) else { return self.block() };
        self.errors.push(refusal);
        self.position = end;
        Block { statements: Vec::new(), end: self.span() }
    }

    /// Reads up to and with the name, which stands at `name_at`. A constructor has no type to return.
    fn returns_and_name(&mut self, name_at: usize, owner: Option<&str>) -> Result<(Option<TypeName>, Name)> {
        let written = self.tokens[name_at].clone();
        if self.tokens[..name_at].last().is_some_and(|before| before.is("::")) {
            return written.span.unsupported("NDRange Lab takes a template's methods only within the struct.");
        }
        // A method that is defined outside its struct names the struct, as in `Pair::sum`.
        let (owner, unqualified) = match written.text.rsplit_once("::") {
            Some((owner, unqualified)) => (Some(owner), unqualified),
            None => (owner, &*written.text),
        };
        let qualifier = written.text.strip_suffix(unqualified).unwrap_or_default();
        let named = |text: &str| Name { text: format!("{qualifier}{text}").into(), span: written.span };
        if self.tokens[self.position..name_at].iter().all(|token| token.is_one_of(&LEADING_WORDS)) {
            self.position = name_at + 1;
            if unqualified == "operator" {
                return Ok((Some(self.abstract_type()?), named(CONVERSION)));
            }
            if owner.and_then(|owner| owner.rsplit("::").next()) == Some(unqualified) {
                return Ok((None, named(CONSTRUCTOR)));
            }
            return written.span.invalid(format!("A type is missing before {unqualified}. A kernel's is void."));
        }
        let returns = self.abstract_type()?;
        let name = self.name()?;
        if unqualified != "operator" {
            return Ok((Some(returns), name));
        }
        let mut symbol = self.next().text.to_string();
        // `()` and `[]` are two tokens each.
        if symbol == "(" || symbol == "[" {
            symbol += &self.next().text;
        }
        Ok((Some(returns), named(&format!("operator{symbol}"))))
    }

    /// A type with its stars, before any name.
    pub(in crate::syntax) fn abstract_type(&mut self) -> Result<TypeName> {
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.pointers()? })
    }

    /// Declares a name in the scope around the present one, which is a function's or a template's own.
    pub(super) fn declare_outside(&mut self, name: Name, meaning: Meaning) -> Name {
        let inner_scope = self.scopes.pop();
        let text = if name.text.starts_with("operator") { name.text } else { self.qualified(name.text) };
        // An overload that is no template must not hide one that is.
        let earlier = self.scopes.last().and_then(|scope| scope.get(&text));
        let would_hide = meaning == Meaning::Value && earlier == Some(&Meaning::FunctionTemplate);
        if !would_hide {
            self.declare(&text, meaning);
        }
        self.scopes.extend(inner_scope);
        Name { text, ..name }
    }

    fn parameter_with_default(&mut self) -> Result<(TypeName, Option<Expression>)> {
        Ok((self.parameter()?, self.optional("=", Self::assignment)?))
    }

    fn member_initializers(&mut self) -> Result<Vec<(Name, Initializer)>> {
        let mut initializers = Vec::new();
        while initializers.is_empty() || self.take(",") {
            // A type's name may stand here too, so `name` is asked only for its error.
            if self.peek().kind != Kind::Name {
                self.name()?;
            }
            let token = self.next();
            initializers.push((Name { text: token.text, span: token.span }, self.direct_initializer()?));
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
