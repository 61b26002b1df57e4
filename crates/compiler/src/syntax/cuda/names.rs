//! Namespaces. The parser puts them into the names, so that nothing after it needs to know of them.

use std::rc::Rc;

use crate::lexer::{Kind, Token};
use crate::syntax::namespaces::Namespaces;
use crate::syntax::parser::Parser;

/// What the prelude has of these stands in no namespace.
const LIBRARIES: [&str; 2] = ["std::", "cuda::std::"];

/// Joining copies a name, so an endless chain of them must stop growing.
const MAX_NAME_BYTES: usize = 1000;

/// Makes one token of `a::b::c`. Two colons that follow a template's arguments become one token too.
pub fn joined_names(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined = Vec::<Token>::with_capacity(tokens.len());
    for token in tokens {
        match &mut joined[..] {
            [.., colon] if colon.is(":") && token.is(":") && !token.follows_space => colon.text = "::".into(),
            [.., owner, colons]
                if colons.is("::")
                    && token.kind == Kind::Name
                    && owner.kind == Kind::Name
                    && !colons.follows_space
                    && owner.text.len() < MAX_NAME_BYTES =>
            {
                owner.text = format!("{}::{}", owner.text, token.text).into();
                joined.pop();
            }
            // A leading `::` names the global namespace, and is dropped.
            [.., owner, colons] if colons.is("::") && token.kind == Kind::Name && !owner.text.starts_with('>') => {
                *colons = token;
            }
            _ => joined.push(token),
        }
    }
    joined
}

impl Parser {
    /// The whole name of something that is declared here.
    pub(in crate::syntax) fn qualified(&self, name: Rc<str>) -> Rc<str> {
        if self.scopes.len() > 1 || self.namespaces.open.is_empty() {
            name
        } else {
            format!("{}{name}", self.namespaces.open.concat()).into()
        }
    }

    /// The whole names of all that a function's name stands for here. `None` if it is written with a namespace.
    pub(super) fn namesakes(&self, name: &Rc<str>) -> Option<Vec<Rc<str>>> {
        let Namespaces { open, used, .. } = &self.namespaces;
        if name.contains("::") {
            return None;
        }
        let declared =
            |prefix: &str| self.scopes[0].get_key_value(&*format!("{prefix}{name}")).map(|(whole, _)| whole.clone());
        // A function of an open namespace hides those outside it.
        let mut enclosing = (1..=open.len()).map(|depth| open[..depth].concat());
        if enclosing.any(|prefix| !prefix.is_empty() && declared(&prefix).is_some()) {
            return Some(Vec::new());
        }
        Some(used.iter().map(String::as_str).chain([""]).filter_map(declared).collect())
    }

    /// The whole name of what `name` stands for here.
    pub(in crate::syntax) fn resolved(&self, name: &Rc<str>) -> Rc<str> {
        let Namespaces { open, used, aliases, .. } = &self.namespaces;
        let is_plain = open.is_empty() && used.is_empty() && !name.contains("::") && !aliases.contains_key(name);
        if !self.is_cpp() || is_plain || self.scopes[1..].iter().any(|scope| scope.contains_key(name)) {
            return name.clone();
        }
        let name = self.namespaces.unaliased(name);
        let name = LIBRARIES.iter().find_map(|library| name.strip_prefix(library)).unwrap_or(&name);
        let enclosing = (0..=open.len()).rev().map(|depth| open[..depth].concat());
        let is_global = |name: &str| self.scopes[0].contains_key(name);
        for prefix in enclosing.chain(used.iter().cloned()) {
            // What stands within a struct is not known here, but the struct is.
            let is_in_known_struct =
                name.rsplit_once("::").is_some_and(|(owner, _)| is_global(&format!("{prefix}{owner}")));
            let whole_name = prefix + name;
            if is_global(&whole_name) || is_in_known_struct {
                return whole_name.into();
            }
        }
        name.into()
    }
}
