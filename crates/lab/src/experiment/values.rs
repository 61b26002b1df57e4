//! The one copy of what the visitor chose.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::key::Key;

/// Every setting as the text that was given, so that nothing is lost when some of it is unreadable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Experiment {
    pub(super) values: BTreeMap<Key, String>,
    pub(super) unknown_keys: Vec<String>,
    /// The lesson step that its keys name, once `Content::attach` has found it.
    pub(crate) step: Option<StepSetup>,
}

/// The settings of a lesson step, which an experiment inherits.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct StepSetup {
    pub name: String,
    pub values: BTreeMap<Key, String>,
}

impl Experiment {
    pub fn from_pairs<Name: AsRef<str>, Text: Into<String>>(pairs: impl IntoIterator<Item = (Name, Text)>) -> Self {
        let mut experiment = Self::default();
        for (name, text) in pairs {
            match Key::named(name.as_ref()) {
                Some(key) => experiment.set(key, text),
                None => experiment.unknown_keys.push(name.as_ref().into()),
            }
        }
        experiment
    }

    pub fn get(&self, key: Key) -> &str {
        self.values.get(&key).map_or_else(|| self.inherited(key), String::as_str)
    }

    /// What `key` is unless this experiment says otherwise: the lesson step's setting, or the default.
    pub(super) fn inherited(&self, key: Key) -> &str {
        self.step.as_ref().and_then(|step| step.values.get(&key)).map_or(key.default_text(), String::as_str)
    }

    /// Whether it has a text of its own for `key`.
    pub fn gives(&self, key: Key) -> bool {
        self.values.contains_key(&key)
    }

    /// The keys that describe its device, if that has limits of its own.
    pub fn device_keys(&self) -> Option<Self> {
        let has_limits = [Key::MaxGroup, Key::MaxSizes].iter().any(|&key| !self.get(key).trim().is_empty());
        has_limits.then(|| Self::default().with_keys_of(self, &Key::OF_PASTED_DEVICE))
    }

    pub fn unknown_keys(&self) -> &[String] {
        &self.unknown_keys
    }

    /// Whether it runs the visitor's kernel in place of the ID recorder.
    pub fn has_source(&self) -> bool {
        [Key::Source, Key::SourceZ].iter().any(|&key| !self.get(key).trim().is_empty())
    }

    /// The same settings, without the lesson.
    pub fn without_lesson(&self) -> Self {
        let mut values = self.step.clone().map(|step| step.values).unwrap_or_default();
        values.extend(self.values.clone());
        values.retain(|key, _| !matches!(key, Key::Lesson | Key::Step));
        Self { values, ..Self::default() }
    }

    /// `global` and `groups` each take the other's place.
    pub fn set(&mut self, key: Key, text: impl Into<String>) {
        if matches!(key, Key::Global | Key::Groups) {
            self.values.retain(|key, _| !matches!(key, Key::Global | Key::Groups));
        }
        self.values.insert(key, text.into());
    }

    /// The same, with `keys` as if they had never been given.
    pub fn without(mut self, keys: &[Key]) -> Self {
        self.values.retain(|key, _| !keys.contains(key));
        self
    }

    /// The same, with `keys` as `other` has them.
    pub fn with_keys_of(self, other: &Self, keys: &[Key]) -> Self {
        let mut merged = self.without(keys);
        merged.values.extend(keys.iter().filter_map(|key| Some((*key, other.values.get(key)?.clone()))));
        merged
    }

    /// The same, with every key that `other` gives.
    pub fn overlaid(mut self, other: Self) -> Self {
        other.values.into_iter().for_each(|(key, text)| self.set(key, text));
        Self { values: self.values, unknown_keys: other.unknown_keys, step: other.step }
    }

    /// Each key that says something, with its text as it was typed.
    pub fn pairs(&self) -> BTreeMap<String, String> {
        let says_something = |(key, text): &(&Key, &String)| *text != self.inherited(**key);
        self.values.iter().filter(says_something).map(|(key, text)| (key.name().into(), text.clone())).collect()
    }

    /// The bytes in all of its texts.
    pub fn size(&self) -> usize {
        self.values.values().map(String::len).sum()
    }

    pub fn apply(&mut self, suggestion: &Suggestion) {
        for (key, text) in &suggestion.changes {
            self.set(*key, text);
        }
    }
}

/// A change that one click makes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Suggestion {
    pub label: String,
    pub changes: Vec<(Key, String)>,
}

impl Suggestion {
    pub fn one(label: impl Into<String>, key: Key, text: impl Into<String>) -> Self {
        Self { label: label.into(), changes: vec![(key, text.into())] }
    }
}
