//! A whole `.cu` file: the declarations that device code can use, with host code passed over.

use std::rc::Rc;

use super::host::Outline;
use super::names::joined_names;
use super::not_taken::refuse_what_is_not_taken;
use super::tree::{CudaUnit, Item, Launch, TypeTemplate, unread_specialisation};
use crate::diagnostic::{Diagnostic, Result, Span, host_code, unsupported};
use crate::lexer::{Kind, Token};
use crate::semantics::Semantics;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::recovery::STRAY_BRACE;
use crate::syntax::tree::Template;

/// A name is looked for in every namespace around it, so their depth has a limit.
const MAX_OPEN_NAMESPACES: usize = 20;

/// `instance` is nothing, or a kernel's name with its template arguments.
pub fn parse_cuda(tokens: Vec<Token>, mut instance: Vec<Token>) -> CudaUnit {
    let mut parser = Parser::new(joined_names(tokens), &Semantics::CUDA);
    let mut items = Vec::new();
    let mut launches = Vec::new();
    // This is a common name for a variable too, so it is refused only where it is used as a type.
    for name in ["half", "half2"] {
        parser.scopes[0].insert(name.into(), Meaning::OtherType);
        let error = unsupported(Span::default(), "NDRange Lab does not take 16-bit floats. Use float.");
        items.push(Item::PassedOver { names: vec![name.into()], error, is_kernel: false });
    }
    while !parser.is_done() {
        if !parser.take(";") && !parser.namespace_part() {
            items.push(parser.cuda_item(&mut launches));
        }
    }
    let is_main = |next: &&[Token]| next[0].is("int") && next[1].is("main") && next[2].is("(");
    let main = parser.tokens.windows(3).find(is_main).map(|next| next[1].span);
    if let Some(span) = instance.first().map(|first| first.span) {
        instance.push(Token::new(Kind::End, "", span));
        parser.tokens = joined_names(instance);
        parser.position = 0;
        match parser.launch(&Rc::from([]), true) {
            Ok(launch) => launches.insert(0, launch),
            Err(error) => {
                let message = format!("Cannot read the kernel's template arguments. {}", error.message);
                parser.errors.push(span.error(message));
            }
        }
    }
    CudaUnit { items, launches, main, errors: parser.errors }
}

impl Parser {
    /// Reads what opens, closes, names or uses a namespace, if that comes next.
    pub(in crate::syntax) fn namespace_part(&mut self) -> bool {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|distance| self.ahead(distance).clone());
        let namespaces = &mut self.namespaces;
        let is_at_top = self.scopes.len() == 1;
        let may_open = is_at_top && namespaces.open.len() < MAX_OPEN_NAMESPACES;
        let tokens_read = match (&*first.text, &*second.text, &*third.text) {
            ("}", ..) if is_at_top && namespaces.open.pop().is_some() => 1,
            // This is `extern "C"` before a single declaration.
            ("extern", _, third) if second.kind == Kind::Text && third != "{" => 2,
            ("namespace", "{", _) if may_open => {
                namespaces.open.push(String::new());
                2
            }
            ("extern", _, "{") if may_open => {
                namespaces.open.push(String::new());
                3
            }
            ("namespace", name, "{") if may_open => {
                namespaces.open.push(format!("{name}::"));
                3
            }
            ("namespace", _, "=") if fourth.kind == Kind::Name => {
                namespaces.add_alias(second.text, &fourth.text);
                4
            }
            ("using", "namespace", name) if third.kind == Kind::Name => {
                namespaces.use_all_of(name);
                3
            }
            ("using", name, ";") if name.contains("::") => {
                namespaces.add_alias(name.rsplit("::").next().unwrap_or(name).into(), name);
                2
            }
            _ => return false,
        };
        self.position += tokens_read;
        true
    }

    /// Reads one declaration at the top of the file. What is host code, or cannot be read, is passed over.
    fn cuda_item(&mut self, launches: &mut Vec<Launch>) -> Item {
        let start = self.position;
        let earlier_errors = self.errors.len();
        // A template's parameters, and a function's, are declared in a scope of their own.
        let (outline, item) = self.scoped(|parser| parser.function_or_template(launches));
        let item = match item {
            Ok(Some(item)) => Ok(item),
            Ok(None) if self.peek().is("}") => self.peek().span.invalid(STRAY_BRACE),
            Ok(None) => self.declaration().map(Item::Declaration),
            Err(error) => Err(error),
        };
        item.unwrap_or_else(|error| {
            self.errors.truncate(earlier_errors);
            self.pass_over(start, outline, error)
        })
    }

    /// The outline of the next declaration, and the item unless it is a plain declaration, which is left unread.
    fn function_or_template(&mut self, launches: &mut Vec<Launch>) -> (Outline, Result<Option<Item>>) {
        // An explicit instantiation declares nothing new.
        if self.peek().is("template") && !self.ahead(1).is("<") {
            let outline = self.outline();
            self.position = outline.end;
            let item = Item::PassedOver { names: Vec::new(), error: self.span().error(""), is_kernel: false };
            return (outline, Ok(Some(item)));
        }
        let template = self.template();
        let outline = self.outline();
        let item = match (outline.function, template) {
            (Some(name_at), _) if !outline.is_for_device => {
                launches.extend(self.launches_before(outline.end));
                Err(host_code(&self.tokens[name_at].text))
            }
            (_, Err(error)) => Err(error),
            (Some(_), Ok(template)) => {
                self.callable(template, &outline, None).map(|callable| Some(Item::Function(Rc::new(callable))))
            }
            (None, Ok(Some(template))) => self.type_template(template).map(Some),
            (None, Ok(None)) => Ok(None),
        };
        (outline, item)
    }

    /// Moves past the declaration at `start`, and ties `error` to the names that it may declare.
    fn pass_over(&mut self, start: usize, outline: Outline, mut error: Diagnostic) -> Item {
        // A feature that is not taken explains more than the syntax error that it caused.
        if (outline.function.is_none() || outline.is_for_device)
            && let Err(refusal) = refuse_what_is_not_taken(&self.tokens[start..outline.end])
        {
            error = refusal;
        }
        // A stray brace has no name that could be used, so its error always counts.
        if self.tokens[start].is("}") {
            self.errors.push(error.clone());
        }
        self.position = outline.end.max(start + 1).min(self.tokens.len() - 1);
        let mut names: Vec<_> = match outline.function {
            Some(name_at) => vec![self.qualified(self.tokens[name_at].text.clone())],
            None => outline.names.into_iter().map(|name| self.qualified(name)).collect(),
        };
        if outline.is_type && outline.function.is_none() {
            for name in &names {
                self.scopes[0].entry(name.clone()).or_insert(Meaning::OtherType);
            }
        }
        let is_specialised = |next: &&[Token]| next[0].is_one_of(&["struct", "class"]) && next[2].is("<");
        let head = self.tokens[start..outline.end].split(|token| token.is("{")).next().unwrap_or_default();
        if self.tokens[start].is("template")
            && let Some(next) = head.windows(3).find(is_specialised)
        {
            names.push(unread_specialisation(&self.qualified(next[1].text.clone())).into());
        }
        Item::PassedOver { names, error, is_kernel: outline.is_kernel }
    }

    fn type_template(&mut self, mut template: Template) -> Result<Item> {
        let start = self.position;
        let is_alias = self.take("using");
        if !is_alias && !self.next().is_one_of(&["struct", "class", "union"]) {
            return self.span().unsupported("NDRange Lab takes templates only of functions, structs and aliases.");
        }
        self.attributes(&mut Vec::new())?;
        let name = self.name()?;
        let name = self.declare_outside(name, Meaning::TypeTemplate);
        if self.peek().is("<") && !template.parameters.is_empty() {
            return self.span().unsupported("NDRange Lab takes only whole specialisations of a struct.");
        }
        if self.peek().is("<") {
            template.specialisation = Some(self.template_arguments()?);
        }
        if is_alias {
            self.expect("=")?;
        } else {
            // Now that its name is declared, the struct is read from its start like any other.
            self.position = start;
        }
        let ty = self.type_with_declarator()?;
        self.expect_semicolon()?;
        Ok(Item::Template(Rc::new(TypeTemplate { name, template, ty })))
    }
}
