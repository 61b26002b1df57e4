//! What the name of a file says of it.

/// File systems take 255 for a whole name.
const MOST_STEM_BYTES: usize = 200;

pub fn is_zip_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("zip"))
}

/// Whether a system left it there, unknown to its owner. The path's folders end in `/`.
pub fn is_hidden(path: &str) -> bool {
    let is_hidden = |name: &str| name.starts_with('.') && !name.trim_matches('.').is_empty();
    path.split('/').any(|name| is_hidden(name) || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name))
}

/// `text` as the stem of a file's name. Many scripts have marks within words, so all letters beyond ASCII are kept.
pub fn file_stem(text: &str) -> String {
    let parts_words = |next: char| next.is_whitespace() || next.is_control() || next.is_ascii_punctuation();
    let words = Vec::from_iter(text.split(parts_words).filter(|word| !word.is_empty()));
    let mut stem = words.join("-");
    while stem.len() > MOST_STEM_BYTES {
        stem.pop();
    }
    stem
}
