//! The format of the project's data files: `name: value` lines.

/// A value goes on over the indented lines that follow it.
pub struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts =
            text.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| !text[at..].starts_with([' ', '\r', '\n']));
        let mut start = 0;
        let fields = starts.chain([text.len()]).filter_map(|end| {
            let (name, value) = text[std::mem::replace(&mut start, end)..end].split_once(':')?;
            Some((name.trim(), value.trim()))
        });
        Self(fields.collect())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |field| field.0 == name).map(|field| field.1)
    }

    pub fn get(&self, name: &'static str) -> Option<&'a str> {
        self.all(name).next()
    }

    /// A listing, without the two spaces that its lines are indented by.
    pub fn code(&self, name: &'static str) -> Option<String> {
        Some(self.get(name)?.replace("\r", "").replace("\n  ", "\n"))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|field| field.0)
    }
}
