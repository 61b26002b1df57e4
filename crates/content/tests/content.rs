//! What is built in must be what lies in `content/` now.

use std::collections::BTreeMap;
use std::path::Path;

use ndrange_content::{CONTENT, is_content_file};
use ndrange_course::Content;

fn add_files_in(root: &Path, folder: &Path, files: &mut BTreeMap<String, String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_files_in(root, &path, files);
        } else if is_content_file(&path) {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            files.insert(name, std::fs::read_to_string(&path).unwrap());
        }
    }
}

#[test]
fn every_file_of_the_folder_is_built_in() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../content");
    let mut files = BTreeMap::new();
    add_files_in(&root, &root, &mut files);
    assert!(Content::read(&files) == *CONTENT, "content/ has changed since it was built in");
}

#[test]
fn an_editors_leftovers_are_no_content() {
    assert!(is_content_file(Path::new("exercises/03-guard.txt")));
    for name in ["exercises/03-guard.txt~", "exercises/03-guard.txt.orig", "exercises/.#03-guard.txt"] {
        assert!(!is_content_file(Path::new(name)), "{name}");
    }
}
