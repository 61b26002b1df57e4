//! The keys that decide what a run does, as a course writes them.

use crate::key::Key;
use crate::values::Experiment;

/// These keys and those of a launch decide what a run does, whatever device or page runs it.
const OF_RUN: [Key; 11] = [
    Key::Driver,
    Key::SharedBytes,
    Key::Kernel,
    Key::Options,
    Key::Args,
    Key::Buffers,
    Key::Launches,
    Key::Repeat,
    Key::Swap,
    Key::Files,
    Key::Data,
];

impl Experiment {
    /// Only the keys that decide its run, with the files that it uses.
    pub fn run_keys(&self) -> Self {
        let mut whole = self.without_lesson();
        whole.release_guesses();
        whole.drop_unused_files();
        Self::default().with_keys_of(&whole, &Key::OF_LAUNCH).with_keys_of(&whole, &OF_RUN)
    }

    /// Its keys as in a link, with only as much escaped as a line of a course needs.
    pub fn keys_text(&self) -> String {
        let pairs = self.pairs();
        let linked = Self::from_link(&self.link());
        let mut written = Vec::new();
        for key in Key::OF_LAUNCH.into_iter().chain(OF_RUN) {
            // A single launch spells out its global size, even if that is the default.
            let is_single_global = key == Key::Global && linked.gives(key) && linked.entries().is_empty();
            if pairs.contains_key(key.name()) || is_single_global {
                written.push(format!("{}={}", key.name(), escaped(&linked.shared_text(key))));
            }
        }
        written.join("&")
    }
}

/// With percent signs for the characters that have a meaning in a `launch` line.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "%&|$\n".contains(character) {
            escaped += &format!("%{:02X}", character as u8);
        } else {
            escaped.push(character);
        }
    }
    escaped
}
