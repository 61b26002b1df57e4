//! A shader's text: its lines, where naga's offsets lie on them, and its comments.

use ndrange_compiler::Span;
use ndrange_source::Line;

pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    pub fn at(&self, offset: usize) -> Span {
        let line = self.starts.partition_point(|&start| start <= offset);
        Span { line: Line::in_main(line as u32), column: (offset - self.starts[line - 1]) as u32 + 1 }
    }

    /// `None` for what naga made up itself.
    pub fn start_of(&self, span: naga::Span) -> Option<Span> {
        span.to_range().map(|range| self.at(range.start))
    }

    /// Where a function is declared. naga keeps no place for an entry point.
    pub fn of_function(&self, name: &str) -> Span {
        let declares = |&(at, _): &(usize, &str)| {
            self.text[..at].trim_end().ends_with("fn") && self.text[at + name.len()..].trim_start().starts_with('(')
        };
        self.at(self.text.match_indices(name).find(declares).map_or(0, |(at, _)| at))
    }
}

/// The length of the comment that starts `text`. WGSL's block comments nest.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let bytes = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1;
    let mut at = 0;
    while depth > 0 && at < bytes.len() {
        (depth, at) = match bytes[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at + 2)
}
