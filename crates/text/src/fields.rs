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
        let (name, value) = match (text.strip_prefix("## "), text.split_once(':')) {
            _ if text.is_empty() || is_one_line && (text == "#" || text.starts_with("# ")) => return None,
            (Some(heading), _) if is_one_line => (Self::HEADING, heading),
            (_, Some((name, value))) if name.chars().all(|next| next.is_alphanumeric() || " -_".contains(next)) => {
                (name, value)
            }
            _ => (Self::STRAY, text),
        };
        Some(Self { name: name.trim(), value: value.trim(), line, written })
    }

    /// A phone's keyboard capitalises the start of a line.
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// A listing starts on the line after its name.
    pub fn value_line(&self) -> usize {
        let rest = self.written.split_once(':').map_or("", |(_, rest)| rest);
        self.line + rest[..rest.len() - rest.trim_start().len()].matches('\n').count()
    }

    /// A listing, as it is without its indent.
    pub fn code(&self) -> String {
        unindented(self.value)
    }
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_start = |at: &usize| !text[*at..].starts_with([' ', '\t', '\r', '\n']);
        let ends = text.match_indices('\n').map(|(at, _)| at + 1).filter(is_start);
        let mut fields = Vec::new();
        let mut start = 0;
        let mut line = 1;
        for end in ends.chain([text.len()]) {
            let written = &text[start..end];
            fields.extend(Field::read(written, line));
            start = end;
            line = line + written.matches('\n').count();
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
