//! The files of `content/`, built into a native program. The page fetches the same files instead.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use ndrange_course::Content;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../content");

/// The project's own lessons, exercises and stored runs.
pub static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let mut files = BTreeMap::new();
    add_files_in(&FILES, &mut files);
    Content::read(&files)
});

/// Adds the text of each file in a folder and below it, under its path within `content/`.
fn add_files_in(folder: &Dir, files: &mut BTreeMap<String, String>) {
    for file in folder.files() {
        if is_content_file(file.path())
            && let Some(text) = file.contents_utf8()
        {
            files.insert(file.path().display().to_string(), text.into());
        }
    }
    for inner in folder.dirs() {
        add_files_in(inner, files);
    }
}

/// Hidden files and an editor's backups are left out, as `hooks/bundle.js` leaves them out of the page.
pub fn is_content_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && [".txt", ".cl", ".cu", ".wgsl"].iter().any(|ending| name.ends_with(ending))
}
