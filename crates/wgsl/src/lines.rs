//! A shader's text: its lines, where naga's offsets lie on them, and its comments.

use ndrange_compiler::Span;
use ndrange_source::Line;

pub struct Lines<'a> {
    pub text: &'a str,
    /// The offset of each line.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self { text, starts }
    }

    pub fn at(&self, offset: usize) -> Span {
        let line = self.starts.partition_point(|&start| start <= offset);
        Span { line: Line::in_main(line as u32), column: (offset - self.starts[line - 1]) as u32 + 1 }
    }

    /// `None` for what naga made up itself.
    pub fn start_of(&self, span: naga::Span) -> Option<Span> {
        span.to_range().map(|range| self.at(range.start))
    }

    /// Where a function is declared. naga keeps no span for an entry point.
    pub fn of_function(&self, name: &str) -> Span {
        for (offset, _) in self.text.match_indices(name) {
            let before = self.text[..offset].trim_end();
            let after = self.text[offset + name.len()..].trim_start();
            if before.ends_with("fn") && after.starts_with('(') {
                return self.at(offset);
            }
        }
        Span::START
    }
}

/// The length of the comment that starts `text`. WGSL's block comments nest.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let mut rest = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1;
    while depth > 0 && !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(b"/*") {
            depth += 1;
            rest = after;
        } else if let Some(after) = rest.strip_prefix(b"*/") {
            depth -= 1;
            rest = after;
        } else {
            rest = &rest[1..];
        }
    }
    Some(text.len() - rest.len())
}
