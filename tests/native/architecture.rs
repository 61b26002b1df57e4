//! Arrows point one way, between crates, folders and files. The order is the one that `docs/architecture.md` gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::imports::imports;

const ARCHITECTURE: &str = include_str!("../../docs/architecture.md");
const PAGE: &str = "ndrange-lab";

struct Package {
    folder: PathBuf,
    /// Its direct dependencies on any target, without those that only its tests have.
    uses: Vec<String>,
    tests_use: Vec<String>,
}

/// The workspace's packages, by name.
fn packages() -> BTreeMap<String, Package> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut packages = BTreeMap::new();
    for package in metadata["packages"].as_array().unwrap() {
        let folder = Path::new(&text(&package["manifest_path"])).parent().unwrap().into();
        let mut uses = Vec::new();
        let mut tests_use = Vec::new();
        for dependency in package["dependencies"].as_array().unwrap() {
            let list = if dependency["kind"] == "dev" { &mut tests_use } else { &mut uses };
            list.push(text(&dependency["name"]));
        }
        packages.insert(text(&package["name"]), Package { folder, uses, tests_use });
    }
    packages
}

/// The names in the first column of the table under a heading, from the top.
fn table_under(heading: &str) -> Vec<&'static str> {
    let (_, rest) = ARCHITECTURE.split_once(heading).unwrap();
    let rows = rest.lines().skip_while(|line| !line.starts_with("| `")).take_while(|line| line.starts_with("| `"));
    rows.map(|row| row.split('`').nth(1).unwrap()).collect()
}

fn folders_in(parent: &str) -> BTreeSet<String> {
    let paths = std::fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_dir()).map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect()
}

#[test]
fn every_crate_is_named_after_its_folder_and_uses_only_those_listed_before_it() {
    let layers = table_under("## The crates");
    assert_eq!(BTreeSet::from_iter(layers.iter().map(|&folder| folder.into())), folders_in("crates"));
    let packages = packages();
    assert_eq!(packages.len(), layers.len() + 1, "only the page lies outside crates/");
    let mut earlier = Vec::new();
    for folder in layers {
        let name = format!("ndrange-{folder}");
        let package = &packages[&name];
        assert!(package.folder.ends_with(format!("crates/{folder}")), "{name}");
        for used in package.uses.iter().chain(&package.tests_use).filter(|used| packages.contains_key(*used)) {
            assert!(earlier.contains(used), "{name} uses {used}, which is not listed before it");
        }
        earlier.push(name);
    }
}

/// Whether a package uses `library`, directly or through others of the workspace.
fn reaches(packages: &BTreeMap<String, Package>, name: &str, library: &str) -> bool {
    let Some(package) = packages.get(name) else { return false };
    package.uses.iter().any(|used| used == library || reaches(packages, used, library))
}

#[test]
fn the_heavy_libraries_reach_only_the_crates_that_need_them() {
    let packages = packages();
    for (library, users) in [
        ("leptos", &["lab"][..]),
        ("wgpu", &["gpu", "lab"]),
        ("naga", &["cli", "wgsl"]),
        ("ndrange-compiler", &["cli", "engine", "import", "serving", "simulator", "wgsl", "worker"]),
    ] {
        let found = packages.keys().filter(|name| reaches(&packages, name, library));
        assert_eq!(Vec::from_iter(found.map(|name| &name["ndrange-".len()..])), users, "{library}");
    }
    // A crate's tests are quick to build only while they need no more than it does.
    for (name, package) in packages.iter().filter(|(name, _)| *name != PAGE) {
        let may_compile = name == "ndrange-compiler" || reaches(&packages, name, "ndrange-compiler");
        let unneeded: &[&str] = if may_compile { &["leptos", "wgpu"] } else { &["leptos", "wgpu", "ndrange-compiler"] };
        for &library in unneeded {
            let is_used = package.tests_use.iter().any(|used| used == library || reaches(&packages, used, library));
            assert!(!is_used, "the tests of {name} use {library}");
        }
    }
}

#[test]
fn every_folder_of_the_page_uses_only_those_listed_before_it() {
    let layers = table_under("## The page");
    assert_eq!(BTreeSet::from_iter(layers.iter().map(|&folder| folder.into())), folders_in("src/ui"));
    // A file that lies in no folder starts the page, and comes last.
    let layer_of = |file: &Path| {
        layers.iter().position(|folder| file.starts_with(format!("src/ui/{folder}"))).unwrap_or(layers.len())
    };
    for (file, imported) in imports(Path::new("src/ui")) {
        for other in imported.iter().filter(|other| !other.ends_with("ui/mod.rs")) {
            assert!(layer_of(other) <= layer_of(&file), "{} uses {}", file.display(), other.display());
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let roots = folders_in("crates").into_iter().map(|folder| format!("crates/{folder}/src")).chain(["src/ui".into()]);
    let mut graph: BTreeMap<_, _> = roots.flat_map(|root| imports(Path::new(&root))).collect();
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
