//! The files that a source can include, and the names of lines in them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::span::{File, Line};

pub const MAX_HEADERS: usize = 64;
const SEPARATORS: [char; 2] = ['/', '\\'];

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
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// The path in a line such as `#include "util.h"`.
pub fn included_path(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim();
    directive.strip_prefix("include")?.split(['"', '<', '>']).nth(1)
}

/// Where `path` leads from the folder of the file `includer`. Both that and the result start at the main file's folder.
/// `None` if it leads out of that folder.
pub fn path_beside(includer: &str, path: &str) -> Option<String> {
    if path.starts_with(SEPARATORS) {
        return None;
    }
    let mut parts = Vec::from_iter(includer.split(SEPARATORS));
    parts.pop();
    for part in path.split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

impl Headers {
    /// The header that an `#include` in `includer` means by `path`, with its text. As in C, one beside it comes first.
    /// A file that is dropped on the page has no folder, so a header of the same name in another folder will do.
    pub fn find(&self, includer: File, path: &str) -> Option<(File, &str)> {
        let names = || self.0.keys().take(MAX_HEADERS);
        let index_of = |wanted: Option<String>| names().position(|name| Some(name) == wanted.as_ref());
        let index = index_of(path_beside(self.name_of(includer).unwrap_or_default(), path))
            .or_else(|| index_of(Some(path.into())))
            .or_else(|| index_of(path_beside("", path)))
            .or_else(|| names().position(|name| without_folders(name) == without_folders(path)))?;
        Some((File::Header(index as u8), self.0.values().nth(index)?))
    }

    /// `None` for the main file.
    pub fn name_of(&self, file: File) -> Option<&str> {
        match file {
            File::Header(index) => self.0.keys().nth(index.into()).map(String::as_str),
            File::Prelude | File::Main => None,
        }
    }

    pub fn name(&self, line: Line) -> NamedLine {
        NamedLine { header: self.name_of(line.file).map(String::from), number: line.number }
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
