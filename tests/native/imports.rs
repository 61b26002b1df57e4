//! Finds which files of a crate import which others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::UseTree;
use syn::visit::Visit;

/// A file's module, as its path from the crate's root.
type Module = Vec<String>;

/// Every path that a file mentions.
#[derive(Default)]
struct Mentions(Vec<Vec<String>>);

impl Mentions {
    fn add_tree(&mut self, start: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(start.into()),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_tree(start, tree);
                }
            }
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        self.add_tree(&[], tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    /// `pub(in crate::syntax)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// Only tests are written as modules within a file.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn modules_in(folder: &Path, parent: &[String], found: &mut BTreeMap<Module, PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        if path.is_dir() {
            modules_in(&path, &[parent, &[name]].concat(), found);
        } else if is_rust && (name == "lib" || name == "mod") {
            found.insert(parent.into(), path);
        } else if is_rust {
            found.insert([parent, &[name]].concat(), path);
        }
    }
}

/// For each file below `root`, the files that it imports.
pub fn imports(root: &Path) -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let mut modules = BTreeMap::new();
    modules_in(root, &[], &mut modules);
    let imported_by = |module: &Module, file: &PathBuf| {
        let mut mentions = Mentions::default();
        mentions.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
        let target = |path: Vec<String>| {
            let climbed = path.iter().take_while(|name| *name == "super").count();
            let absolute = match path[0].as_str() {
                // The page's root is `crate::ui`.
                "crate" => path[1..].strip_prefix(&["ui".to_owned()]).unwrap_or(&path[1..]).into(),
                _ => [&module[..module.len() - climbed], &path[climbed..]].concat(),
            };
            (0..=absolute.len()).rev().find_map(|length| modules.get(&absolute[..length])).cloned()
        };
        mentions.0.into_iter().filter_map(target).filter(|target| target != file).collect()
    };
    modules.iter().map(|(module, file)| (file.clone(), imported_by(module, file))).collect()
}
