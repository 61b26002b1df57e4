//! The files that an experiment keeps for its arguments, under the key `data`.

use std::collections::BTreeMap;

use crate::data_file::DataFile;
use crate::key::Key;
use crate::values::Experiment;

/// The keys whose JSON can name a file.
const NAMING_KEYS: [Key; 4] = [Key::Args, Key::Buffers, Key::Launches, Key::Baseline];

impl Experiment {
    /// It reads all files, so it is slow for a large picture.
    fn files(&self) -> BTreeMap<String, DataFile> {
        serde_json::from_str(self.get(Key::Data)).unwrap_or_default()
    }

    /// The files that an argument names.
    fn used_files(&self) -> BTreeMap<String, DataFile> {
        let mut files = self.files();
        // JSON within a string of JSON is escaped twice, so names are compared without their backslashes.
        let texts = NAMING_KEYS.map(|key| self.get(key).replace('\\', ""));
        files.retain(|name, _| {
            let in_quotes = serde_json::json!(name).to_string().replace('\\', "");
            texts.iter().any(|text| text.contains(&in_quotes))
        });
        files
    }

    /// The name of each file, used or not, and whether it is a picture.
    pub fn kept_files(&self) -> Vec<(String, bool)> {
        Vec::from_iter(self.files().into_iter().map(|(name, file)| (name, file.is_picture)))
    }

    fn set_files(&mut self, files: &BTreeMap<String, DataFile>) {
        let json = if files.is_empty() { String::new() } else { serde_json::to_string(files).unwrap_or_default() };
        self.set(Key::Data, json);
    }

    /// Adds a file, and drops those that are no longer used. The name gets a number if another file has it.
    /// `use_it` is given the final name, to put into an argument.
    pub fn add_file(&mut self, name: &str, file: DataFile, use_it: impl FnOnce(&mut Self, &str)) {
        let mut files = self.used_files();
        let mut free_name = name.to_owned();
        let mut number = 1;
        while files.get(&free_name).is_some_and(|other| *other != file) {
            number += 1;
            free_name = format!("{name} ({number})");
        }
        files.insert(free_name.clone(), file);
        self.set_files(&files);
        use_it(self, &free_name);
        self.drop_unused_files();
    }

    pub fn drop_unused_files(&mut self) {
        if !self.get(Key::Data).is_empty() {
            self.set_files(&self.used_files());
        }
    }
}
