//! What a pasted text was read as.

use ndrange_lab_core::experiment::Key;
use ndrange_launch::write_sizes;
use ndrange_text::shape;
use serde::Serialize;

pub(super) const MAX_READINGS: usize = 16;

/// One launch, device or kernel that a text describes.
#[derive(Debug, Default, Serialize)]
pub struct Reading {
    pub title: String,
    /// Each thing, the text that gave it, and its value.
    pub rows: Vec<[String; 3]>,
    /// The experiment's keys to set.
    pub keys: Vec<(&'static str, String)>,
    /// What the text does not settle, in sentences.
    pub unresolved: Vec<String>,
}

impl Reading {
    pub(super) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(super) fn set(&mut self, key: Key, value: impl Into<String>) {
        self.keys.push((key.name(), value.into()));
    }

    /// No sizes stand for NULL.
    pub(super) fn set_sizes(&mut self, key: Key, written: &str, sizes: &[u64]) {
        self.note(key.name(), written, if sizes.is_empty() { "NULL".into() } else { shape(sizes) });
        self.set(key, write_sizes(sizes));
    }

    pub(super) fn note(&mut self, what: &str, written: &str, value: String) {
        self.rows.push([what.into(), written.chars().take(80).collect(), value]);
    }
}

/// What a launch leaves unsaid must not linger from the last one.
pub(super) fn launch(title: impl Into<String>) -> Reading {
    let mut reading = Reading::new(title);
    [Key::Dim, Key::Offset, Key::Fit, Key::NonUniform, Key::Item].into_iter().for_each(|key| reading.set(key, ""));
    reading
}
