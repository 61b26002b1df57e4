//! The files that a source can include, and the names of lines in them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::span::{File, Line};

pub const MAX_HEADERS: usize = 64;

/// Each header's text, by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Headers(pub BTreeMap<String, String>);

/// A line as a reader is told of it. It is shown as `3`, or as `3 of util.h`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct NamedLine {
    /// `None` in the main file.
    pub header: Option<String>,
    pub number: u32,
}

fn without_folders(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Headers {
    /// The header that `#include` means by `path`, with its text.
    /// A file that is dropped on the page has no folder, so a header of the same name in another folder will do.
    pub fn find(&self, path: &str) -> Option<(File, &str)> {
        let mut in_another_folder = None;
        for (index, (name, text)) in self.0.iter().take(MAX_HEADERS).enumerate() {
            let header = (File::Header(index as u8), text.as_str());
            if name == path {
                return Some(header);
            }
            if without_folders(name) == without_folders(path) {
                in_another_folder.get_or_insert(header);
            }
        }
        in_another_folder
    }

    pub fn name(&self, line: Line) -> NamedLine {
        let header = match line.file {
            File::Header(index) => self.0.keys().nth(index.into()).cloned(),
            File::Prelude | File::Main => None,
        };
        NamedLine { header, number: line.number }
    }

    /// Puts `Line 3: ` before a message that has a line.
    pub fn at_line(&self, line: Option<Line>, message: &str) -> String {
        match line {
            Some(line) => format!("Line {}: {message}", self.name(line)),
            None => message.into(),
        }
    }
}

impl fmt::Display for NamedLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.header {
            Some(header) => write!(formatter, "{} of {header}", self.number),
            None => write!(formatter, "{}", self.number),
        }
    }
}
