//! A source's headers. One number gives both a line and its file, so that only messages need to tell files apart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The lines of the nth header count from n times this. No source within the limit has so many.
const LINES_OF_A_FILE: u32 = 10_000_000;
pub const MAX_HEADERS: usize = 64;

/// Each header's text, by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Headers(pub BTreeMap<String, String>);

fn without_folders(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Headers {
    /// The number that stands for line 0 of a header, and its text. A dropped file has no folder, so that may differ.
    pub fn find(&self, path: &str) -> Option<(u32, &str)> {
        let mut all = (1..).map(|number| number * LINES_OF_A_FILE).zip(&self.0).take(MAX_HEADERS);
        let exact = all.clone().find(|(_, (name, _))| *name == path);
        let found = exact.or_else(|| all.find(|(_, (name, _))| without_folders(name) == without_folders(path)));
        found.map(|(base, (_, text))| (base, text.as_str()))
    }

    /// The number that stands for line 0 of the file that `line` is in.
    pub fn base_of(line: u32) -> u32 {
        line - line % LINES_OF_A_FILE
    }

    /// The header that a line is in, if any, and its number there.
    pub fn locate(&self, line: u32) -> (Option<&str>, u32) {
        let header = (line / LINES_OF_A_FILE).checked_sub(1).and_then(|place| self.0.keys().nth(place as usize));
        (header.map(String::as_str), line % LINES_OF_A_FILE)
    }

    /// Makes each line that `text` names in a header read as `line 3 of util.h`.
    pub fn say(&self, text: &str) -> String {
        let mut pieces = text.split_inclusive("ine ");
        let first = String::from(pieces.next().unwrap_or_default());
        pieces.fold(first, |said, piece| {
            let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            match digits.parse().map(|line| self.locate(line)) {
                Ok((Some(header), line)) => format!("{said}{line} of {header}{rest}"),
                _ => said + piece,
            }
        })
    }
}
