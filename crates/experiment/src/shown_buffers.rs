//! How the visitor wants each buffer drawn. `shownAs` and `shownWidth` hold a text for each, by its name.

use std::collections::BTreeMap;

use crate::key::Key;
use crate::values::Experiment;

impl Experiment {
    /// It is empty if the key cannot be read.
    pub fn texts_by_buffer(&self, key: Key) -> BTreeMap<String, String> {
        let entries: BTreeMap<String, serde_json::Value> = serde_json::from_str(self.get(key)).unwrap_or_default();
        let mut texts = BTreeMap::new();
        for (buffer, value) in entries {
            // A script may give a width as a number.
            texts.insert(buffer, value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        texts
    }

    pub fn set_for_buffer(&mut self, key: Key, buffer: String, text: String) {
        let mut texts = self.texts_by_buffer(key);
        texts.insert(buffer, text);
        self.set(key, serde_json::to_string(&texts).unwrap_or_default());
    }
}
