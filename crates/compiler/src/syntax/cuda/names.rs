//! Namespaces. The parser puts them into the names, so that nothing after it needs to know of them.

use std::rc::Rc;

use crate::lexer::{Kind, Token};
use crate::syntax::namespaces::Namespaces;
use crate::syntax::parser::Parser;

/// What the prelude has of these stands in no namespace.
const LIBRARIES: [&str; 2] = ["std::", "cuda::std::"];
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
                    && owner.text.len() < 1000 =>
            {
                owner.text = format!("{}::{}", owner.text, token.text).into();
                joined.pop();
            }
            [.., owner, colons] if colons.is("::") && token.kind == Kind::Name && !owner.text.starts_with('>') => {
                *colons = token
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

    /// The whole name of what `name` stands for here.
    pub(in crate::syntax) fn resolved(&self, name: &Rc<str>) -> Rc<str> {
        let Namespaces { open, used, aliases, .. } = &self.namespaces;
        let is_plain = open.is_empty() && used.is_empty() && !name.contains("::") && !aliases.contains_key(name);
        if !self.is_cpp() || is_plain || self.scopes[1..].iter().any(|scope| scope.contains_key(name)) {
            return name.clone();
        }
        let name = self.namespaces.unaliased(name);
        let name = LIBRARIES.iter().find_map(|library| name.strip_prefix(library)).unwrap_or(&name);
        let prefixes = (0..=open.len()).rev().map(|depth| open[..depth].concat()).chain(used.iter().cloned());
        let mut wholes = prefixes.map(|prefix| prefix + name);
        // What stands within a struct is not known here, but the struct is.
        let is_declared = |whole: &String| {
            let owner = whole.rsplit_once("::").filter(|_| name.contains("::")).map_or("", |(owner, _)| owner);
            [whole, owner].iter().any(|&own| self.scopes[0].contains_key(own))
        };
        wholes.find(is_declared).map_or_else(|| name.into(), Rc::from)
    }
}
