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
        stored["work"].as_object().filter(|_| stored["version"] == 1).cloned().map(Self)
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

    pub fn show_hints(&mut self, exercise: &str, count: usize) {
        self.set(exercise, "hints", count.max(self.hints(exercise)).into());
    }

    /// Takes over what `other` has solved and shown.
    pub fn merge(&mut self, other: &Self) {
        for name in other.0.keys() {
            if other.is_solved(name) {
                self.solve(name);
            }
            if other.hints(name) > 0 {
                self.show_hints(name, other.hints(name));
            }
        }
    }

    /// The first release's draft and answers that have not yet become saved kernels, each with its entry's name.
    pub fn texts_to_carry(&self) -> Vec<(String, Experiment)> {
        let experiment = |name: &str, entry: &Value| match entry["link"].as_str() {
            Some(link) => Some(Experiment::from_link(link)),
            None => Some(Experiment::from_pairs([
                (Key::Exercise.name(), name),
                (Key::Source.name(), entry["source"].as_str()?),
            ])),
        };
        let waiting = self.0.iter().filter(|(_, entry)| entry["carried"] != true);
        waiting
            .filter_map(|(name, entry)| Some((name.clone(), experiment(name, entry).filter(Experiment::has_source)?)))
            .collect()
    }

    /// The text itself stays, but a kernel that is later deleted does not come back.
    pub fn mark_carried(&mut self, name: &str) {
        self.set(name, "carried", true.into());
    }

    fn set(&mut self, name: &str, field: &str, value: Value) {
        if let Value::Object(entry) = self.0.entry(name).or_insert_with(|| Map::new().into()) {
            entry.insert(field.into(), value);
        }
    }
}
