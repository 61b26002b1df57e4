//! The format of the project's data files: `name: value` lines.

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// It goes on over the indented lines that follow it.
    pub value: &'a str,
    /// Counted from 1.
    pub line: usize,
}

pub struct Fields<'a>(Vec<Field<'a>>);

impl Field<'_> {
    /// A listing, without the two spaces that its lines are indented by.
    pub fn code(&self) -> String {
        self.value.replace('\r', "").replace("\n  ", "\n")
    }
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends =
            text.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| !text[at..].starts_with([' ', '\r', '\n']));
        let (mut fields, mut start, mut line) = (Vec::new(), 0, 1);
        for end in ends.chain([text.len()]) {
            let entry = &text[start..end];
            if let Some((name, value)) = entry.split_once(':') {
                fields.push(Field { name: name.trim(), value: value.trim(), line });
            }
            (start, line) = (end, line + entry.matches('\n').count());
        }
        Self(fields)
    }

    pub fn iter(&self) -> impl Iterator<Item = Field<'a>> {
        self.0.iter().copied()
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |field| field.name == name).map(|field| field.value)
    }

    pub fn get(&self, name: &'static str) -> Option<&'a str> {
        self.all(name).next()
    }
}
