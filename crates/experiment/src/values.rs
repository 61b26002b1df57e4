//! The one copy of what the visitor chose.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::entries::{Entry, read_entries, write_entries};
use crate::key::Key;

/// Every setting as the text that was given, so that nothing is lost when some of it is unreadable.
///
/// If it has a list of launches, the keys of a launch stand for those of the one that is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Experiment {
    /// A text may hold a picture, so clones share them.
    pub(crate) values: BTreeMap<Key, Arc<str>>,
    /// The shown entry of `launches`.
    pub(crate) entry: Option<Entry>,
    pub(crate) unknown_keys: Vec<String>,
    /// The lesson step that its keys name, once `Content::attach` has found it.
    pub(crate) step: Option<StepSetup>,
}

/// The settings of a lesson step, which an experiment inherits.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct StepSetup {
    pub name: String,
    pub values: BTreeMap<Key, String>,
}

/// A launch's extent is given by one of two keys, and whichever is set takes the other's place.
fn is_extent(key: &Key) -> bool {
    matches!(key, Key::Global | Key::Groups)
}

impl Experiment {
    pub fn from_pairs<Name: AsRef<str>, Text: Into<String>>(pairs: impl IntoIterator<Item = (Name, Text)>) -> Self {
        let mut experiment = Self::default();
        for (name, text) in pairs {
            match Key::named(name.as_ref()) {
                Some(key) => experiment.insert(key, text.into()),
                None => experiment.unknown_keys.push(name.as_ref().into()),
            }
        }
        experiment.with_shown_entry()
    }

    pub fn in_step(self, step: Option<StepSetup>) -> Self {
        Self { step, ..self }.with_shown_entry()
    }

    /// The entries of `launches`. There are none if it is not given or cannot be read.
    pub fn entries(&self) -> Vec<Entry> {
        match self.get(Key::Launches) {
            "" => Vec::new(),
            text => read_entries(text).unwrap_or_default(),
        }
    }

    /// The index of the launch that is shown, among so many. It is the last unless `launch` says otherwise.
    pub fn shown_among(&self, count: usize) -> usize {
        let last = count.saturating_sub(1);
        self.get(Key::Launch).trim().parse().unwrap_or(last).min(last)
    }

    /// Every change ends here, so that `entry` never falls behind `values`.
    fn with_shown_entry(self) -> Self {
        let entries = self.entries();
        Self { entry: entries.get(self.shown_among(entries.len())).cloned(), ..self }
    }

    pub fn get(&self, key: Key) -> &str {
        self.given(key).unwrap_or_else(|| self.inherited(key))
    }

    pub(crate) fn is_blank(&self, key: Key) -> bool {
        self.get(key).trim().is_empty()
    }

    /// The shown entry's text for `key`, or else the whole experiment's.
    fn given(&self, key: Key) -> Option<&str> {
        if let Some(entry) = &self.entry {
            if let Some(text) = entry.get(&key) {
                return Some(text);
            }
            if is_extent(&key) && entry.keys().any(is_extent) {
                return None;
            }
        }
        self.values.get(&key).map(Arc::as_ref)
    }

    /// What `key` is unless this experiment says otherwise: the lesson step's setting, or the default.
    pub(crate) fn inherited(&self, key: Key) -> &str {
        self.step.as_ref().and_then(|step| step.values.get(&key)).map_or(key.default_text(), String::as_str)
    }

    /// Whether it has a text of its own for `key`.
    pub fn gives(&self, key: Key) -> bool {
        self.given(key).is_some()
    }

    /// Whether its launch is given by `global` or by `groups`, be that here or in its lesson step.
    pub fn extent_key(&self) -> Key {
        let is_inherited = !self.gives(Key::Global) && !self.inherited(Key::Groups).is_empty();
        if self.gives(Key::Groups) || is_inherited { Key::Groups } else { Key::Global }
    }

    /// The keys that describe its device, if that has limits of its own.
    pub fn device_keys(&self) -> Option<Self> {
        let has_limits = [Key::MaxGroup, Key::MaxSizes].iter().any(|&key| !self.is_blank(key));
        has_limits.then(|| Self::default().with_keys_of(self, &Key::OF_PASTED_DEVICE))
    }

    pub fn unknown_keys(&self) -> &[String] {
        &self.unknown_keys
    }

    /// Whether it runs the visitor's kernel in place of the ID recorder.
    pub fn has_source(&self) -> bool {
        [Key::Source, Key::SourceZ].iter().any(|&key| !self.is_blank(key))
    }

    /// `None` for the built-in course.
    pub fn course_key(&self) -> Option<Key> {
        Key::OF_COURSE.into_iter().find(|&key| !self.is_blank(key))
    }

    /// The same settings, without the lesson and its course.
    pub fn without_lesson(&self) -> Self {
        let mut values = BTreeMap::new();
        if let Some(step) = &self.step {
            values.extend(step.values.iter().map(|(key, text)| (*key, text.as_str().into())));
        }
        if self.values.keys().any(is_extent) {
            values.retain(|key, _| !is_extent(key));
        }
        values.extend(self.values.clone());
        values.retain(|key, _| !matches!(key, Key::Lesson | Key::Step) && !Key::OF_COURSE.contains(key));
        Self { values, ..Self::default() }.with_shown_entry()
    }

    /// A key of a launch goes into the shown entry of `launches`, if there is one.
    pub fn set(&mut self, key: Key, text: impl Into<String>) {
        let mut entries =
            if self.entry.is_some() && Key::OF_ENTRY.contains(&key) { self.entries() } else { Vec::new() };
        let shown = self.shown_among(entries.len());
        match entries.get_mut(shown) {
            Some(entry) => {
                entry.retain(|other, _| !(is_extent(&key) && is_extent(other)));
                entry.insert(key, text.into());
                self.insert(Key::Launches, write_entries(&entries));
            }
            None => self.insert(key, text.into()),
        }
        *self = std::mem::take(self).with_shown_entry();
    }

    fn insert(&mut self, key: Key, text: String) {
        self.values.retain(|other, _| !(is_extent(&key) && is_extent(other)));
        self.values.insert(key, text.into());
    }

    /// The same, with `keys` as if they had never been given.
    pub fn without(mut self, keys: &[Key]) -> Self {
        self.values.retain(|key, _| !keys.contains(key));
        self.with_shown_entry()
    }

    /// The same, with `keys` as `other` has them.
    pub fn with_keys_of(self, other: &Self, keys: &[Key]) -> Self {
        let mut merged = self.without(keys);
        merged.values.extend(keys.iter().filter_map(|key| Some((*key, other.values.get(key)?.clone()))));
        merged.with_shown_entry()
    }

    /// The same, with every key that `other` gives.
    pub fn overlaid(mut self, other: Self) -> Self {
        // Beside a list of launches, a key of a launch is for all of them, and must not go into the shown one.
        let brings_launches = other.gives(Key::Launches);
        for (key, text) in other.values {
            if brings_launches {
                self.insert(key, text.to_string());
            } else {
                self.set(key, text.to_string());
            }
        }
        Self { unknown_keys: other.unknown_keys, step: other.step, ..self }.with_shown_entry()
    }

    /// Each key that differs from what it would inherit, with its text as it was typed.
    pub fn pairs(&self) -> BTreeMap<String, String> {
        let mut pairs = BTreeMap::new();
        for (&key, text) in &self.values {
            if **text != *self.inherited(key) {
                pairs.insert(key.name().into(), text.to_string());
            }
        }
        pairs
    }

    /// Its text, without a copy being made.
    pub fn shared_text(&self, key: Key) -> Arc<str> {
        self.values.get(&key).cloned().unwrap_or_else(|| self.get(key).into())
    }

    /// Sets a text that is no key of a launch, without a copy being made.
    pub fn set_shared_text(&mut self, key: Key, text: Arc<str>) {
        self.values.insert(key, text);
    }

    /// The bytes in all of its texts.
    pub fn size(&self) -> usize {
        self.values.values().map(|text| text.len()).sum()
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

impl Suggestion {
    /// Whether its values are guesses, which stay guesses when it is taken up.
    pub fn spells_out_guesses(&self) -> bool {
        self.changes.iter().any(|(key, text)| *key == Key::Guessed && !text.is_empty())
    }
}
