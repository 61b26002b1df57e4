//! The format of the project's data files: `name: value` lines.

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// It goes on over the indented lines that follow it.
    pub value: &'a str,
    /// Counted from 1.
    pub line: usize,
    /// All of its lines as they were written, with the empty ones that follow.
    pub written: &'a str,
}

pub struct Fields<'a>(Vec<Field<'a>>);

/// Without the two spaces, or the tab, that a value's further lines are indented by.
pub fn unindented(value: &str) -> String {
    let lines = value.lines().map(|line| line.strip_prefix("  ").or(line.strip_prefix('\t')).unwrap_or(line));
    Vec::from_iter(lines).join("\n")
}

impl<'a> Field<'a> {
    /// The name that a line such as `## first` gets.
    pub const HEADING: &'static str = "##";
    /// The name that a line gets which is neither a field, a heading nor a comment.
    pub const STRAY: &'static str = "";

    /// `None` for a comment, or for empty lines.
    fn read(written: &'a str, line: usize) -> Option<Self> {
        let text = written.trim();
        let is_one_line = !text.contains('\n');
        let is_comment = is_one_line && (text == "#" || text.starts_with("# "));
        if text.is_empty() || is_comment {
            return None;
        }
        let (name, value) = if is_one_line && let Some(heading) = text.strip_prefix("## ") {
            (Self::HEADING, heading)
        } else if let Some((name, value)) = text.split_once(':')
            && name.chars().all(|next| next.is_alphanumeric() || " -_".contains(next))
        {
            (name, value)
        } else {
            (Self::STRAY, text)
        };
        Some(Self { name: name.trim(), value: value.trim(), line, written })
    }

    /// Case is ignored, since a phone's keyboard capitalises the start of a line.
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The line on which its value starts. A listing starts on the line after its name.
    pub fn value_line(&self) -> usize {
        let rest = self.written.split_once(':').map_or("", |(_, rest)| rest);
        let leading_space = &rest[..rest.len() - rest.trim_start().len()];
        self.line + leading_space.matches('\n').count()
    }

    /// A listing, as it is without its indent.
    pub fn code(&self) -> String {
        unindented(self.value)
    }
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        // A field ends before the next line that is neither indented nor empty.
        let line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let ends = line_starts.filter(|&offset| !text[offset..].starts_with([' ', '\t', '\r', '\n']));
        let mut fields = Vec::new();
        let mut start = 0;
        let mut line = 1;
        for end in ends.chain([text.len()]) {
            let written = &text[start..end];
            if let Some(field) = Field::read(written, line) {
                fields.push(field);
            }
            start = end;
            line += written.matches('\n').count();
        }
        Self(fields)
    }

    pub fn as_slice(&self) -> &[Field<'a>] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = Field<'a>> {
        self.0.iter().copied()
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |field| field.is(name)).map(|field| field.value)
    }

    pub fn get(&self, name: &'static str) -> Option<&'a str> {
        self.all(name).next()
    }
}

/// Writes a field. A value of several lines starts below its name.
pub fn field(name: &str, value: &str) -> String {
    let value = value.trim();
    if !value.contains('\n') {
        return format!("{name}: {value}\n");
    }
    let mut text = format!("{name}:\n");
    for line in value.lines() {
        if !line.trim().is_empty() {
            text += "  ";
            text += line;
        }
        text.push('\n');
    }
    text
}
