//! What is wrong in a content file or a course, and on which line.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Its path within `content/`. It is empty for a course that came as one text.
    pub file: String,
    pub line: usize,
    pub kind: MistakeKind,
    pub message: String,
}

/// The mistakes that the page treats in a way of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MistakeKind {
    /// The course has no lesson or exercise, as when its teacher has only just begun it.
    BlankCourse,
    Other,
}

impl Mistake {
    /// A mistake in a course that came as one text.
    pub fn at(line: usize, message: impl Into<String>) -> Self {
        Self { file: String::new(), line, kind: MistakeKind::Other, message: message.into() }
    }

    pub(crate) fn blank_course() -> Self {
        Self { kind: MistakeKind::BlankCourse, ..Self::at(1, "The course has no lesson or exercise yet.") }
    }
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let comma = if self.file.is_empty() { "" } else { ", " };
        write!(formatter, "{}{comma}line {}: {}", self.file, self.line, self.message)
    }
}

/// Adds the mistakes of one file to a list.
pub(crate) struct Mistakes<'a> {
    pub file: &'a str,
    pub list: &'a mut Vec<Mistake>,
}

impl Mistakes<'_> {
    pub fn add(&mut self, line: usize, message: impl Into<String>) {
        self.list.push(Mistake { file: self.file.into(), ..Mistake::at(line, message) });
    }
}
