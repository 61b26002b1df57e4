//! A whole `.cu` file: the declarations that device code can use, with host code passed over.

use std::rc::Rc;

use super::host::Outline;
use super::names::joined_names;
use super::not_taken::refuse_what_is_not_taken;
use super::tree::{CudaUnit, Item, Launch, TypeTemplate};
use crate::diagnostic::{MAX_NESTING, Result, Span, host_code};
use crate::lexer::{Kind, Token};
use crate::semantics::Semantics;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Template, TypeName};

/// `instance` is nothing, or a kernel's name with its template arguments.
pub fn parse_cuda(tokens: Vec<Token>, mut instance: Vec<Token>) -> CudaUnit {
    let mut parser = Parser::new(joined_names(tokens), &Semantics::CUDA);
    let mut items = Vec::new();
    let mut launches = Vec::new();
    // This is a common name for a variable too, so it is refused only where it is used as a type.
    for name in ["half", "half2"] {
        parser.scopes[0].insert(name.into(), Meaning::OtherType);
        let error =
            Span::default().unsupported::<()>("NDRange Lab does not take 16-bit floats. Use float.").unwrap_err();
        items.push(Item::PassedOver { names: vec![name.into()], error, is_kernel: false });
    }
    while !parser.is_done() {
        if !parser.take(";") && !parser.namespace_part() {
            items.push(parser.cuda_item(&mut launches));
        }
    }
    let main = parser
        .tokens
        .windows(3)
        .find(|next| next[0].is("int") && next[1].is("main") && next[2].is("("))
        .map(|next| next[1].span);
    if let Some(span) = instance.first().map(|first| first.span) {
        instance.push(Token::new(Kind::End, "", span));
        parser.tokens = joined_names(instance);
        parser.at = 0;
        match parser.launch(&Rc::from([]), true) {
            Ok(launch) => launches.insert(0, launch),
            Err(error) => parser
                .errors
                .push(span.error(format!("Cannot read the kernel's template arguments. {}", error.message))),
        }
    }
    CudaUnit { items, launches, main, errors: parser.errors }
}

impl Parser {
    /// Reads what opens, closes, names or uses a namespace, if that comes next.
    pub(in crate::syntax) fn namespace_part(&mut self) -> bool {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|distance| self.ahead(distance).clone());
        let spaces = &mut self.namespaces;
        let is_outside = self.scopes.len() == 1;
        let may_open = is_outside && spaces.open.len() < MAX_NESTING as usize / 10;
        self.at += match (&*first.text, &*second.text, &*third.text) {
            ("}", ..) if is_outside && spaces.open.pop().is_some() => 1,
            ("extern", _, third) if second.kind == Kind::Text && third != "{" => 2,
            ("namespace", "{", _) | ("extern", _, "{") if may_open => {
                spaces.open.push(String::new());
                2 + usize::from(first.is("extern"))
            }
            ("namespace", name, "{") if may_open => {
                spaces.open.push(format!("{name}::"));
                3
            }
            ("namespace", _, "=") if fourth.kind == Kind::Name => {
                spaces.add_alias(second.text, &fourth.text);
                4
            }
            ("using", "namespace", name) if third.kind == Kind::Name => {
                spaces.use_all_of(name);
                3
            }
            ("using", name, ";") if name.contains("::") => {
                spaces.add_alias(name.rsplit("::").next().unwrap_or(name).into(), name);
                2
            }
            _ => return false,
        };
        true
    }

    fn cuda_item(&mut self, launches: &mut Vec<Launch>) -> Item {
        let start = self.at;
        let known_errors = self.errors.len();
        let mut outline = None;
        let read = self.scoped(|parser| {
            let is_instantiation = parser.peek().is("template") && !parser.ahead(1).is("<");
            let template = if is_instantiation { Ok(None) } else { parser.template() };
            let outline = outline.insert(parser.outline());
            match outline.function {
                _ if is_instantiation => {
                    parser.at = outline.end;
                    Ok(Some(Item::PassedOver { names: Vec::new(), error: parser.span().error(""), is_kernel: false }))
                }
                Some(name_at) if !outline.is_for_device => {
                    launches.extend(parser.launches_before(outline.end));
                    Err(host_code(&parser.tokens[name_at].text))
                }
                Some(_) => Ok(Some(Item::Function(Rc::new(parser.callable(template?, outline, None)?)))),
                None => template?.map(|template| parser.type_template(template)).transpose(),
            }
        });
        let outline: Outline = outline.unwrap_or_else(|| self.outline());
        let declaration = |parser: &mut Self| {
            if parser.peek().is("}") {
                return parser
                    .peek()
                    .span
                    .invalid("This “}” closes nothing. Delete it, or look for a missing “{” above.");
            }
            parser.declaration().map(Item::Declaration)
        };
        read.and_then(|item| item.map_or_else(|| declaration(self), Ok)).unwrap_or_else(|error| {
            let error = refuse_what_is_not_taken(&self.tokens[start..outline.end])
                .err()
                .filter(|_| outline.function.is_none())
                .unwrap_or(error);
            self.errors.truncate(known_errors);
            self.errors.extend(self.tokens[start].is("}").then(|| error.clone()));
            self.at = outline.end.max(start + 1).min(self.tokens.len() - 1);
            let names = match outline.function {
                Some(name_at) => vec![self.qualified(self.tokens[name_at].text.clone())],
                None => outline.names.into_iter().map(|name| self.qualified(name)).collect(),
            };
            for name in names.iter().filter(|_| outline.is_type && outline.function.is_none()) {
                self.scopes[0].entry(name.clone()).or_insert(Meaning::OtherType);
            }
            Item::PassedOver { names, error, is_kernel: outline.is_kernel }
        })
    }

    fn type_template(&mut self, mut template: Template) -> Result<Item> {
        let start = self.at;
        let is_alias = self.take("using");
        if !is_alias && !["struct", "class", "union"].contains(&&*self.next().text) {
            return self.span().unsupported("NDRange Lab takes templates only of functions, structs and aliases.");
        }
        self.attributes(&mut Vec::new())?;
        let name = self.name()?;
        let name = self.declare_outside(name, Meaning::TypeTemplate);
        if self.peek().is("<") && !template.parameters.is_empty() {
            return self.span().unsupported("NDRange Lab takes only whole specialisations of a struct.");
        }
        if self.peek().is("<") {
            template.special = Some(self.template_arguments()?);
        }
        self.at = if is_alias { self.expect("=").map(|()| self.at)? } else { start };
        let ty = TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? };
        self.expect_semicolon().map(|()| Item::Template(Rc::new(TypeTemplate { name, template, ty })))
    }
}
