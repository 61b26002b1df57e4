//! The text of `launches`: a list of entries, each with some keys of an experiment.

use std::collections::BTreeMap;

use ndrange_text::quoted;
use serde_json::Value;

use crate::key::Key;
use crate::numbers::write_numbers;

pub const MAX_LAUNCHES: usize = 32;

pub type Entry = BTreeMap<Key, String>;

/// A value of JSON as the text that a person would have typed for `key`.
pub fn text_for(key: Option<Key>, value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(sizes) if !key.is_some_and(|key| Key::IN_JSON.contains(&key)) => {
            format!("{{{}}}", write_numbers(sizes))
        }
        _ => value.to_string(),
    }
}

/// The error is a sentence for the visitor.
pub fn read_entries(text: &str) -> Result<Vec<Entry>, String> {
    let list: Vec<BTreeMap<String, Value>> =
        serde_json::from_str(text).map_err(|cause| format!("Cannot read launches: {cause}."))?;
    if !(1..=MAX_LAUNCHES).contains(&list.len()) {
        return Err(format!("launches has 1 to {MAX_LAUNCHES} entries, not {}. Use repeat for more.", list.len()));
    }
    list.iter().map(read_entry).collect()
}

fn read_entry(settings: &BTreeMap<String, Value>) -> Result<Entry, String> {
    let mut entry = Entry::new();
    for (name, value) in settings.iter().filter(|(_, value)| !value.is_null()) {
        match Key::named(name) {
            Some(key) if Key::OF_ENTRY.contains(&key) => entry.insert(key, text_for(Some(key), value)),
            _ => return Err(format!("A launch has no setting called {}.", quoted(name))),
        };
    }
    Ok(entry)
}

pub fn write_entries(entries: &[Entry]) -> String {
    Value::Array(entries.iter().map(write_entry).collect()).to_string()
}

/// Arguments are written as JSON if they can be read as that, and everything else as a string.
fn write_entry(entry: &Entry) -> Value {
    let mut settings = serde_json::Map::new();
    for (&key, text) in entry {
        let json = if key == Key::Args { serde_json::from_str(text).ok() } else { None };
        settings.insert(key.name().into(), json.unwrap_or_else(|| text.as_str().into()));
    }
    Value::Object(settings)
}
