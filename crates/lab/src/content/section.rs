//! Takes the fields of a content file one by one, and notes what is wrong with them.

use std::fmt::{self, Display};

use ndrange_text::{Field, Fields, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Its path within `content/`.
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, line {}: {}", self.file, self.line, self.message)
    }
}

/// The mistakes of one file.
pub(super) struct Mistakes<'a> {
    pub file: &'a str,
    pub all: &'a mut Vec<Mistake>,
}

impl Mistakes<'_> {
    pub fn add(&mut self, line: usize, message: impl Into<String>) {
        self.all.push(Mistake { file: self.file.into(), line, message: message.into() });
    }
}

/// An exercise, the head of a lesson, or one step.
pub(super) struct Section<'a, 'b> {
    unread: Vec<Field<'a>>,
    first_line: usize,
    pub mistakes: &'a mut Mistakes<'b>,
}

impl<'a, 'b> Section<'a, 'b> {
    pub fn new(text: &'a str, first_line: usize, mistakes: &'a mut Mistakes<'b>) -> Self {
        let unread =
            Fields::new(text).iter().map(|field| Field { line: field.line + first_line - 1, ..field }).collect();
        Self { unread, first_line, mistakes }
    }

    pub fn all(&mut self, name: &str) -> Vec<Field<'a>> {
        self.unread.extract_if(.., |field| field.name == name).collect()
    }

    pub fn at_least_one(&mut self, name: &str) -> Vec<Field<'a>> {
        let found = self.all(name);
        if found.is_empty() {
            self.mistakes.add(self.first_line, format!("The field “{name}” is missing."));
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

    /// What is left is probably misspelt.
    pub fn finish(self) {
        for Field { name, line, .. } in self.unread {
            self.mistakes.add(line, format!("There is no field called {}.", quoted(name)));
        }
    }
}
