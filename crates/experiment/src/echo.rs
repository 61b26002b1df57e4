//! Says back to the visitor how a size field was read.

use ndrange_launch::{SizeReading, write_sizes};
use ndrange_text::{AXIS_NAMES, point, shape};

use crate::key::Key;
use crate::values::Suggestion;

/// How one of the three size fields was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Echo {
    pub key: Key,
    /// The axes as typed, none for NULL; or why they cannot be read.
    pub sizes: Result<Vec<u64>, String>,
    /// The axes that work_dim reads, and a word on any that it ignores or lacks.
    pub text: String,
    pub suggestions: Vec<Suggestion>,
}

impl Echo {
    pub(crate) fn new(key: Key, reading: Result<SizeReading, String>, dim: u64) -> Self {
        let reading = match reading {
            Ok(reading) => reading,
            Err(cause) => return Self { key, text: cause.clone(), sizes: Err(cause), suggestions: Vec::new() },
        };
        let mut suggestions = Vec::new();
        if let Some(other) = &reading.other {
            suggestions.push(Suggestion::one(format!("Read as {}", written(key, other)), key, write_sizes(other)));
        }
        let missing = if key == Key::Offset { 0 } else { 1 };
        let Some(sizes) = reading.filled(missing) else {
            return Self { key, sizes: Ok(reading.axes), text: meaning_of_null(key).into(), suggestions };
        };
        let typed = reading.axes.len();
        let read = if (1..=3).contains(&dim) { dim as usize } else { typed };
        let mut text = written(key, &sizes[..read]);
        if typed > read {
            text += &format!("; {} ignored, as work_dim is {dim}", axes_are(&AXIS_NAMES[read..typed]));
            // With a size of 0 among them, the larger launch would run nothing.
            if key == Key::Offset || !sizes[read..typed].contains(&0) {
                suggestions.push(Suggestion::one(format!("Use work_dim {typed}"), Key::Dim, typed.to_string()));
            }
        } else if typed < read {
            text += &format!("; {} missing, and taken as {missing}", axes_are(&AXIS_NAMES[typed..read]));
        }
        Self { key, sizes: Ok(reading.axes), text, suggestions }
    }
}

fn written(key: Key, axes: &[u64]) -> String {
    if key == Key::Offset { point(axes) } else { shape(axes) }
}

fn meaning_of_null(key: Key) -> &'static str {
    match key {
        Key::Global | Key::Groups => "NULL: nothing runs",
        Key::Offset => "no offset",
        _ => "NULL",
    }
}

/// `y is`, or `y and z are`.
fn axes_are(names: &[&str]) -> String {
    format!("{} {}", names.join(" and "), if names.len() == 1 { "is" } else { "are" })
}
