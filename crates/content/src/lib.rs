//! The files of `content/`, built into a native program. The page fetches the same files instead.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};
use ndrange_course::Content;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../content");

/// The project's own lessons, exercises and stored runs.
pub static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let mut files = BTreeMap::new();
    let mut waiting = Vec::from_iter(FILES.entries());
    while let Some(entry) = waiting.pop() {
        match entry {
            DirEntry::Dir(folder) => waiting.extend(folder.entries()),
            DirEntry::File(file) => {
                files.extend(file.contents_utf8().map(|text| (file.path().display().to_string(), text.into())))
            }
        }
    }
    Content::read(&files)
});
