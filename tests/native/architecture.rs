//! Arrows point one way, between crates and between files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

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
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_tree(start, tree)),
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
        match name.as_str() {
            _ if path.is_dir() => modules_in(&path, &[parent, &[name]].concat(), found),
            "lib" | "mod" if is_rust => drop(found.insert(parent.into(), path)),
            _ if is_rust => drop(found.insert([parent, &[name]].concat(), path)),
            _ => {}
        }
    }
}

/// For each file below `root`, the files that it imports.
fn imports(root: &Path) -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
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

#[test]
fn no_files_import_each_other_in_a_circle() {
    let crates = std::fs::read_dir("crates").unwrap().map(|entry| entry.unwrap().path().join("src"));
    let mut graph: BTreeMap<_, _> = crates.chain(["src/ui".into()]).flat_map(|root| imports(&root)).collect();
    assert!(graph.len() > 100 && graph.values().map(BTreeSet::len).sum::<usize>() > 300);
    // A file that imports nothing, or that nothing imports, is on no circle.
    loop {
        let is_imported = |file: &PathBuf| graph.values().any(|imports| imports.contains(file));
        let is_end = |file: &&PathBuf| !is_imported(file) || !graph[*file].iter().any(|next| graph.contains_key(next));
        let Some(end) = graph.keys().find(is_end).cloned() else { break };
        graph.remove(&end);
    }
    assert_eq!(Vec::from_iter(graph.keys()), Vec::<&PathBuf>::new());
}

#[test]
fn each_crate_builds_and_is_tested_without_what_it_must_not_know() {
    for (name, unknown) in [
        ("ndrange-compiler", &["wgpu", "leptos", "ndrange-lab-core"][..]),
        ("ndrange-simulator", &["wgpu", "leptos", "ndrange-lab-core"]),
        ("ndrange-engine", &["wgpu", "leptos"]),
        ("ndrange-wgsl", &["wgpu", "leptos", "ndrange-lab-core"]),
        ("ndrange-lab-core", &["wgpu", "leptos", "ndrange-compiler"]),
        ("ndrange-gpu", &["leptos", "ndrange-compiler", "ndrange-lab-core"]),
    ] {
        let arguments = ["tree", "--locked", "--offline", "--prefix", "none", "--package", name];
        let tree = String::from_utf8(Command::new(env!("CARGO")).args(arguments).output().unwrap().stdout).unwrap();
        let used = BTreeSet::from_iter(tree.lines().filter_map(|line| line.split(' ').next()));
        assert!(used.contains("ndrange-launch"), "{name}: {tree}");
        assert!(unknown.iter().all(|other| !used.contains(other)), "{name}: {used:?}");
    }
}
