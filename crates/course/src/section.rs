//! Takes the fields of a content file one by one, and notes what is wrong with them.

use ndrange_text::{Field, quoted};

use crate::lines::Lines;
use crate::mistake::Mistakes;

const MAX_NAME_BYTES: usize = 100;
/// An indented line that starts with one of these and a colon was most likely meant as a field.
const OFTEN_INDENTED: [&str; 9] =
    ["reference", "starter", "marking launch", "launch", "wrong", "hint", "budget", "choice", "args"];
/// The value of such a field never has a line that starts with `# `, so that line was meant as a comment.
const WITHOUT_HASH_LINES: [&str; 4] = ["budget", "choice", "title", "wrong"];

/// A file's text with the line ends and the spaces that the format knows, however it was saved.
pub fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
}

/// The fields of an exercise, of the head of a course or a lesson, or of one step. Each is handed out only once.
pub(crate) struct Section<'a, 'b> {
    unread: Vec<Field<'a>>,
    lines: Lines,
    pub mistakes: &'a mut Mistakes<'b>,
}

impl<'a, 'b> Section<'a, 'b> {
    pub fn new(fields: &[Field<'a>], mistakes: &'a mut Mistakes<'b>) -> Self {
        let mut unread = Vec::new();
        for field in fields {
            if field.is(Field::STRAY) {
                note_stray(field, mistakes);
            } else {
                unread.push(*field);
            }
        }
        for field in &unread {
            note_indented(field, mistakes);
        }
        Self { unread, lines: Lines::new(fields), mistakes }
    }

    pub fn all(&mut self, name: &str) -> Vec<Field<'a>> {
        self.unread.extract_if(.., |field| field.is(name)).collect()
    }

    pub fn at_least_one(&mut self, name: &str) -> Vec<Field<'a>> {
        let fields = self.all(name);
        if fields.is_empty() {
            self.mistakes.add(self.lines.first(), format!("The field “{name}” is missing."));
        }
        fields
    }

    pub fn optional(&mut self, name: &str) -> Option<Field<'a>> {
        let fields = self.all(name);
        self.at_most_one(&fields)
    }

    pub fn required(&mut self, name: &str) -> Option<Field<'a>> {
        let fields = self.at_least_one(name);
        self.at_most_one(&fields)
    }

    fn at_most_one(&mut self, fields: &[Field<'a>]) -> Option<Field<'a>> {
        if let Some(second) = fields.get(1) {
            self.mistakes.add(second.line, format!("The field “{}” is given twice.", second.name));
        }
        fields.first().copied()
    }

    /// A required text. If it is missing, it is empty, since the rest is still of use.
    pub fn text(&mut self, name: &str) -> String {
        self.required(name).map(|field| field.value.into()).unwrap_or_default()
    }

    pub fn optional_text(&mut self, name: &str) -> Option<&'a str> {
        self.optional(name).map(|field| field.value)
    }

    pub fn texts(&mut self, name: &str) -> Vec<String> {
        self.all(name).into_iter().map(|field| field.value.into()).collect()
    }

    /// A value that `parse` refuses is a mistake, whose message says that it is not what was `expected`.
    pub fn parse<T>(&mut self, field: Field<'a>, expected: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let value = parse(field.value);
        if value.is_none() {
            self.mistakes.add(field.line, format!("{} is not {expected}.", quoted(field.value)));
        }
        value
    }

    pub fn parse_optional<T>(&mut self, name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let field = self.optional(name)?;
        self.parse(field, expected, parse)
    }

    pub fn parse_all<T>(&mut self, name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Vec<T> {
        self.all(name).into_iter().filter_map(|field| self.parse(field, expected, parse)).collect()
    }

    /// Whether a field is given that can have only one value, as `draw: loop` is.
    pub fn has_flag(&mut self, name: &str, only_value: &str) -> bool {
        let Some(field) = self.optional(name) else { return false };
        if field.value != only_value {
            self.mistakes.add(field.line, format!("{} is not “{only_value}”.", quoted(field.value)));
        }
        field.value == only_value
    }

    /// The name of a course, a lesson or an exercise.
    pub fn name(&mut self, field_name: &str) -> Option<String> {
        let field = self.required(field_name)?;
        self.parse(field, "a name: a few words on one line, without “,” or “/”", read_name)
    }

    /// The fields that nobody has asked for are probably misspelt.
    pub fn finish(self) -> Lines {
        for field in self.unread {
            self.mistakes.add(field.line, format!("There is no field called {}.", quoted(field.name)));
        }
        self.lines
    }
}

/// A name goes into links and into `unit` lines. A line that was indented by accident would become a part of it.
fn read_name(text: &str) -> Option<String> {
    let is_name = (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.contains(['\n', ',', '/']);
    is_name.then(|| text.into())
}

fn note_stray(stray: &Field, mistakes: &mut Mistakes) {
    let start = quoted(stray.value.lines().next().unwrap_or_default());
    let message = format!("{start} is not a field. If it belongs to the one above, indent it by two spaces.");
    mistakes.add(stray.line, message);
}

/// A field or a comment that is indented by accident becomes part of the value above it, where students would read it.
fn note_indented(field: &Field, mistakes: &mut Mistakes) {
    let may_have_hash_lines = !WITHOUT_HASH_LINES.iter().any(|name| field.is(name));
    let mut first_indent = None;
    for (line, written) in (field.line..).zip(field.written.lines()).skip(1) {
        let text = written.trim_start();
        if text.is_empty() {
            continue;
        }
        // What lies deeper than the value's margin belongs to it, as a member `budget: u32` does to its struct.
        let indent = written.len() - text.len();
        let margin = *first_indent.get_or_insert(indent);
        if indent > margin {
            continue;
        }
        let is_field = text.split_once(':').is_some_and(|(name, _)| OFTEN_INDENTED.contains(&name));
        let is_comment = text.starts_with("# ") && !may_have_hash_lines;
        if is_field || is_comment {
            let name = field.name;
            let message = format!("This line is indented, so it is read as a part of “{name}”. Move it to the margin.");
            mistakes.add(line, message);
        }
    }
}
