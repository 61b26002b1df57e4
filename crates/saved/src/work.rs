//! Which exercises are solved, and how many hints were shown. The first release kept its texts here too.

use ndrange_experiment::{Experiment, Key};
use serde_json::{Map, Value, json};

/// Entries that this release does not know are kept, for the release that does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work(Map<String, Value>);

impl Work {
    /// `None` for damaged text, or text of another version, which must then be left alone.
    pub fn read(text: &str) -> Option<Self> {
        let stored: Value = serde_json::from_str(text).ok()?;
        if stored["version"] != 1 {
            return None;
        }
        stored["work"].as_object().cloned().map(Self)
    }

    pub fn text(&self) -> String {
        json!({ "version": 1, "work": self.0 }).to_string()
    }

    pub fn is_solved(&self, exercise: &str) -> bool {
        self.0.get(exercise).is_some_and(|entry| entry["solved"] == true)
    }

    pub fn hints(&self, exercise: &str) -> usize {
        self.0.get(exercise).and_then(|entry| entry["hints"].as_u64()).unwrap_or(0) as usize
    }

    pub fn solve(&mut self, exercise: &str) {
        self.set(exercise, "solved", true.into());
    }

    /// That of the exercise when an answer last passed it. Older releases did not note it.
    pub fn edition(&self, exercise: &str) -> Option<&str> {
        self.0.get(exercise)?["edition"].as_str()
    }

    pub fn set_edition(&mut self, exercise: &str, edition: &str) {
        self.set(exercise, "edition", edition.into());
    }

    pub fn show_hints(&mut self, exercise: &str, count: usize) {
        self.set(exercise, "hints", count.max(self.hints(exercise)).into());
    }

    /// Takes over what `other` has solved and shown.
    pub fn merge(&mut self, other: &Self) {
        for name in other.0.keys() {
            if other.is_solved(name) {
                self.solve(name);
            }
            if let Some(edition) = other.edition(name) {
                self.set_edition(name, edition);
            }
            if other.hints(name) > 0 {
                self.show_hints(name, other.hints(name));
            }
        }
    }

    /// The first release's draft and answers that have not yet become saved kernels, each with its entry's name.
    pub fn texts_to_carry(&self) -> Vec<(String, Experiment)> {
        let mut texts = Vec::new();
        for (name, entry) in &self.0 {
            if entry["carried"] != true
                && let Some(experiment) = first_release_experiment(name, entry)
                && experiment.has_source()
            {
                texts.push((name.clone(), experiment));
            }
        }
        texts
    }

    /// Notes that an entry has become a saved kernel, so that it does not come back if that is deleted. Its text stays.
    pub fn mark_carried(&mut self, name: &str) {
        self.set(name, "carried", true.into());
    }

    fn set(&mut self, name: &str, field: &str, value: Value) {
        if let Value::Object(entry) = self.0.entry(name).or_insert_with(|| Map::new().into()) {
            entry.insert(field.into(), value);
        }
    }
}

/// The first release kept the draft as a link, and an answer as its source under the exercise's name.
fn first_release_experiment(name: &str, entry: &Value) -> Option<Experiment> {
    if let Some(link) = entry["link"].as_str() {
        return Some(Experiment::from_link(link));
    }
    let source = entry["source"].as_str()?;
    Some(Experiment::from_pairs([(Key::Exercise.name(), name), (Key::Source.name(), source)]))
}
