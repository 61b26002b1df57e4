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
    let pair = |(name, value): (&String, &Value)| match Key::named(name).filter(|key| Key::OF_ENTRY.contains(key)) {
        Some(key) => Ok((key, text_for(Some(key), value))),
        None => Err(format!("A launch has no setting called {}.", quoted(name))),
    };
    list.iter().map(|entry| entry.iter().filter(|(_, value)| !value.is_null()).map(pair).collect()).collect()
}

pub fn write_entries(entries: &[Entry]) -> String {
    let pair = |(key, text): (&Key, &String)| {
        let json = Some(text).filter(|_| *key == Key::Args).and_then(|text| serde_json::from_str(text).ok());
        (key.name().to_owned(), json.unwrap_or_else(|| Value::from(text.as_str())))
    };
    Value::from_iter(entries.iter().map(|entry| Value::Object(entry.iter().map(pair).collect()))).to_string()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|next: char| !next.is_alphabetic())
}

/// What follows the word `round`, if `piece` starts with it. The `x` of `roundx4` parts two axes.
fn after_round(piece: &str) -> Option<(&str, &str)> {
    let (before, after) = piece.split_once("round")?;
    (["", "x"].contains(&before) && !after.trim_start_matches('x').starts_with(char::is_alphabetic))
        .then_some((before, after))
}

pub fn mentions_round(text: &str) -> bool {
    words(text).any(|piece| after_round(piece).is_some())
}

/// With a number in place of the word `round`.
pub fn in_round(text: &str, round: u32) -> String {
    words(text)
        .map(|piece| after_round(piece).map_or(piece.into(), |(before, after)| format!("{before} {round} {after}")))
        .collect()
}
