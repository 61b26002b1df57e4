//! Takes the fields of a content file one by one, and notes what is wrong with them.

use std::fmt::{self, Display};

use ndrange_text::{Field, quoted};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Its path within `content/`. It is empty for a course that came as one text.
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let comma = if self.file.is_empty() { "" } else { ", " };
        write!(formatter, "{}{comma}line {}: {}", self.file, self.line, self.message)
    }
}

/// Each field of an exercise or a step, with its line and that of its value, so that a run can blame the right one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Lines(Vec<(String, usize, usize)>);

impl Lines {
    pub fn first(&self) -> usize {
        self.0.first().map_or(1, |(_, line, _)| *line)
    }

    pub fn all(&self, name: &str) -> Vec<usize> {
        self.0.iter().filter(|(own, ..)| own == name).map(|(_, line, _)| *line).collect()
    }

    /// Where a line of the listing in a field lies. Without one, that is the field's own line.
    pub fn within(&self, name: &str, line: Option<u32>) -> usize {
        let start = self.0.iter().find(|(own, ..)| own == name);
        start.zip(line).map_or(self.of(name), |((.., start), line)| start + line as usize - 1)
    }

    /// A field that is left out is blamed on the first line.
    pub fn of(&self, name: &str) -> usize {
        self.all(name).first().copied().unwrap_or(self.first())
    }
}

/// A file's text with the line ends and the spaces that the format knows, however it was saved.
pub fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
}

/// The mistakes of one file.
pub(crate) struct Mistakes<'a> {
    pub file: &'a str,
    pub all: &'a mut Vec<Mistake>,
}

impl Mistakes<'_> {
    pub fn add(&mut self, line: usize, message: impl Into<String>) {
        self.all.push(Mistake { file: self.file.into(), line, message: message.into() });
    }
}

/// A field or a comment that is indented by accident becomes part of the value above it, where students would read it.
fn note_indented(field: &Field, mistakes: &mut Mistakes) {
    const LIKELY: [&str; 9] =
        ["reference", "starter", "marking launch", "launch", "wrong", "hint", "budget", "choice", "args"];
    let takes_comments = !["budget", "choice", "title", "wrong"].iter().any(|name| field.is(name));
    let indent = |text: &str| text.len() - text.trim_start().len();
    let further = (field.line..).zip(field.written.lines()).skip(1).filter(|(_, text)| !text.trim().is_empty());
    // What lies deeper than the value's margin belongs to it, as a member `budget: u32` does to its struct.
    let margin = further.clone().next().map_or(0, |(_, first)| indent(first));
    for (line, text) in further.filter(|(_, text)| indent(text) <= margin) {
        let text = text.trim_start();
        let is_field = text.split_once(':').is_some_and(|(name, _)| LIKELY.contains(&name));
        if is_field || (text.starts_with("# ") && !takes_comments) {
            mistakes.add(
                line,
                format!("This line is indented, so it is read as a part of “{}”. Move it to the margin.", field.name),
            );
        }
    }
}

/// An exercise, the head of a lesson, or one step.
pub(crate) struct Section<'a, 'b> {
    unread: Vec<Field<'a>>,
    lines: Lines,
    pub mistakes: &'a mut Mistakes<'b>,
}

impl<'a, 'b> Section<'a, 'b> {
    pub fn new(fields: &[Field<'a>], mistakes: &'a mut Mistakes<'b>) -> Self {
        let lines = Lines(
            fields.iter().map(|field| (field.name.to_ascii_lowercase(), field.line, field.value_line())).collect(),
        );
        let (strays, unread): (Vec<&Field>, Vec<&Field>) = fields.iter().partition(|field| field.is(Field::STRAY));
        for Field { value, line, .. } in strays {
            let start = quoted(value.lines().next().unwrap_or_default());
            mistakes.add(
                *line,
                format!("{start} is not a field. If it belongs to the one above, indent it by two spaces."),
            );
        }
        unread.iter().for_each(|field| note_indented(field, mistakes));
        Self { unread: unread.into_iter().copied().collect(), lines, mistakes }
    }

    pub fn all(&mut self, name: &str) -> Vec<Field<'a>> {
        self.unread.extract_if(.., |field| field.is(name)).collect()
    }

    pub fn at_least_one(&mut self, name: &str) -> Vec<Field<'a>> {
        let found = self.all(name);
        if found.is_empty() {
            self.mistakes.add(self.lines.first(), format!("The field “{name}” is missing."));
        }
        found
    }

    pub fn optional(&mut self, name: &str) -> Option<Field<'a>> {
        let found = self.all(name);
        self.only(&found)
    }

    pub fn required(&mut self, name: &str) -> Option<Field<'a>> {
        let found = self.at_least_one(name);
        self.only(&found)
    }

    /// A required text. If it is missing, the rest is still of use.
    pub fn text(&mut self, name: &str) -> String {
        self.required(name).map(|field| field.value.into()).unwrap_or_default()
    }

    fn only(&mut self, found: &[Field<'a>]) -> Option<Field<'a>> {
        if let Some(Field { name, line, .. }) = found.get(1) {
            self.mistakes.add(*line, format!("The field “{name}” is given twice."));
        }
        found.first().copied()
    }

    /// `expected` says what `read` takes.
    pub fn read<T>(&mut self, field: Field<'a>, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(field.value);
        if value.is_none() {
            self.mistakes.add(field.line, format!("{} is not {expected}.", quoted(field.value)));
        }
        value
    }

    /// A name goes into links and into `unit` lines. A line that was indented by accident would become a part of it.
    pub fn name(&mut self, field: &str) -> Option<String> {
        let is_name = |name: &str| (1..=100).contains(&name.len()) && !name.contains(['\n', ',', '/']);
        let field = self.required(field)?;
        let expected = "a name: a few words on one line, without “,” or “/”";
        self.read(field, expected, |name| is_name(name).then(|| name.into()))
    }

    /// What is left is probably misspelt.
    pub fn finish(self) -> Lines {
        for Field { name, line, .. } in self.unread {
            self.mistakes.add(line, format!("There is no field called {}.", quoted(name)));
        }
        self.lines
    }
}
