//! The namespaces and aliases of C++ that are in force at one place of a source.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

/// Each name is looked for in every namespace that is in use, so their number has a limit.
const MAX_USED: usize = 32;

#[derive(Default)]
pub struct Namespaces {
    /// Those that are open, each with its two colons. That of `extern "C"` is empty.
    pub open: Vec<String>,
    /// Those that `using namespace` has named.
    pub used: Vec<String>,
    pub aliases: FxHashMap<Rc<str>, Rc<str>>,
    /// A method's owner is not known until it is lowered, so its name alone says whether `<` starts arguments.
    pub method_templates: FxHashSet<Rc<str>>,
}

impl Namespaces {
    pub fn use_all_of(&mut self, name: &str) {
        if self.used.len() < MAX_USED {
            self.used.push(format!("{}::", self.unaliased(name)));
        }
    }

    pub fn add_alias(&mut self, alias: Rc<str>, name: &str) {
        self.aliases.insert(alias, self.unaliased(name).into());
    }

    pub fn unaliased(&self, name: &str) -> String {
        let (first, rest) = name.split_at(name.find("::").unwrap_or(name.len()));
        format!("{}{rest}", self.aliases.get(first).map_or(first, |name| name))
    }
}
