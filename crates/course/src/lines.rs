//! The line on which each field of an exercise or a step stands, so that a failed run can blame the right one.

use ndrange_text::Field;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lines(Vec<FieldLines>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct FieldLines {
    /// In lower case.
    name: String,
    name_line: usize,
    /// A listing starts on the line after its name.
    value_line: usize,
}

impl Lines {
    pub(crate) fn new(fields: &[Field]) -> Self {
        let lines_of = |field: &Field| FieldLines {
            name: field.name.to_ascii_lowercase(),
            name_line: field.line,
            value_line: field.value_line(),
        };
        Self(fields.iter().map(lines_of).collect())
    }

    /// The line on which the exercise or the step starts.
    pub fn first(&self) -> usize {
        self.0.first().map_or(1, |field| field.name_line)
    }

    /// The line of each field of this name.
    pub fn all(&self, name: &str) -> Vec<usize> {
        self.0.iter().filter(|field| field.name == name).map(|field| field.name_line).collect()
    }

    /// The line of the first field of this name. A field that is left out is blamed on the first line.
    pub fn of(&self, name: &str) -> usize {
        self.find(name).map_or(self.first(), |field| field.name_line)
    }

    /// Where a line of the listing in a field lies in the course. With no line given, that is the field's own line.
    pub fn within(&self, name: &str, listing_line: Option<u32>) -> usize {
        match (self.find(name), listing_line) {
            (Some(field), Some(line)) => field.value_line + line as usize - 1,
            _ => self.of(name),
        }
    }

    fn find(&self, name: &str) -> Option<&FieldLines> {
        self.0.iter().find(|field| field.name == name)
    }
}
