//! The values that a shader leaves to its host: `${name}` and `{{name}}` in its text, and its overrides.

use std::collections::BTreeMap;

use ndrange_compiler::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};
use ndrange_text::quoted;

use crate::limits::{MAX_ERRORS, too_long};
use crate::lines::{Lines, comment_length};

/// The end of a hole is looked for only so far, so that a source full of openings is still read quickly.
const MAX_HOLE_BYTES: usize = 200;

/// What `-D name=value` gave.
pub struct Definitions(BTreeMap<String, String>);

impl Definitions {
    pub fn read(options: &str) -> Result<Self, Diagnostic> {
        let mut words = options.split_whitespace();
        let mut values = BTreeMap::new();
        while let Some(word) = words.next() {
            let definition = match word.strip_prefix("-D") {
                Some("") => words.next(),
                attached => attached,
            };
            let Some((name, value)) = definition.and_then(|definition| definition.split_once('=')) else {
                let message = format!("WGSL takes only options such as -D size=64, not {}.", quoted(options.trim()));
                return Span::default().invalid(message);
            };
            values.insert(name.into(), value.into());
        }
        Ok(Self(values))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

/// A kind of value that a shader leaves to its host.
pub enum HostValue {
    Hole,
    Override,
}

pub fn asking_for(name: &str, span: Span, kind: HostValue) -> Diagnostic {
    let what = match kind {
        HostValue::Hole => "a hole",
        HostValue::Override => "an override",
    };
    let message = format!(
        "{} is {what} that the host fills. Type its value beside the launch, or pass -D {name}=64.",
        quoted(name)
    );
    Diagnostic { kind: DiagnosticKind::NeedsValue(name.into()), severity: Severity::Unsupported, ..span.error(message) }
}

/// The name and the length of the hole that starts `text`. JavaScript may be in it, as in `${size * 2}`.
fn hole(text: &str) -> Option<(String, usize)> {
    let is_javascript = text.starts_with("${");
    if !is_javascript && !text.starts_with("{{") {
        return None;
    }
    let closing = if is_javascript { "}" } else { "}}" };
    let end = text.bytes().take(MAX_HOLE_BYTES).position(|byte| byte == b'}' || byte == b'\n')?;
    let name = String::from_iter(text[2..end].split_whitespace());
    let is_name = name.chars().all(|next| next.is_alphanumeric() || next == '_' || (is_javascript && next != '='));
    (is_name && !name.is_empty() && text[end..].starts_with(closing)).then_some((name, end + closing.len()))
}

/// The source with a value in each hole. Every line keeps its number.
pub fn filled(source: &str, definitions: &Definitions) -> Result<String, Vec<Diagnostic>> {
    let lines = Lines::new(source);
    let mut text = String::new();
    let mut missing = Vec::<Diagnostic>::new();
    let mut at = 0;
    while let Some(next) = source[at..].chars().next() {
        let rest = &source[at..];
        let Some((name, length)) = hole(rest) else {
            let length = comment_length(rest).unwrap_or(next.len_utf8());
            text += &rest[..length];
            at += length;
            continue;
        };
        if let Some(value) = definitions.get(&name) {
            text += value;
        } else {
            let error = asking_for(&name, lines.at(at), HostValue::Hole);
            let is_new = missing.iter().all(|earlier| earlier.kind != error.kind);
            if is_new && missing.len() < MAX_ERRORS {
                missing.push(error);
            }
        }
        if text.len() > MAX_SOURCE_BYTES {
            return Err(vec![too_long()]);
        }
        at += length;
    }
    if missing.is_empty() { Ok(text) } else { Err(missing) }
}
