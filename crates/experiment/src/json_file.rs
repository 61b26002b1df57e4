//! The JSON file of one experiment, and the form that all of the page's JSON files share.

use ndrange_text::without_fences;
use serde_json::{Value, json};

use crate::entries::text_for;
use crate::key::Key;
use crate::values::Experiment;

pub const EXPERIMENT_FORMAT: &str = "ndrange-lab experiment";

/// The text of a JSON file. It has no `<`, so no browser can take it for markup, whatever it is served as.
pub fn file_text(file: &Value) -> String {
    format!("{file:#}\n").replace('<', "\\u003c")
}

/// The JSON object in a file or in pasted text. `None` for text that is not meant as one.
pub fn json_in(text: &str) -> Option<Result<Value, String>> {
    let text = without_fences(text.trim_start_matches('\u{feff}'));
    let after_brace = text.trim_start().strip_prefix('{')?;
    if !after_brace.trim_start().starts_with('"') {
        return None;
    }
    Some(serde_json::from_str(&text).map_err(|cause| format!("This JSON is damaged or cut short: {cause}.")))
}

/// The file holds what the experiment's link holds.
pub fn experiment_file(experiment: &Experiment) -> String {
    let keys = Experiment::from_link(&experiment.link()).pairs();
    file_text(&json!({ "format": EXPERIMENT_FORMAT, "version": 1, "experiment": keys }))
}

/// `None` unless `file` is an experiment's, of the version that this release reads.
pub fn experiment_in(file: &Value) -> Option<Experiment> {
    if file["format"] != EXPERIMENT_FORMAT || file["version"] != 1 {
        return None;
    }
    let given = file["experiment"].as_object()?.iter().filter(|(_, value)| !value.is_null());
    Some(Experiment::from_pairs(given.map(|(name, value)| (name, text_for(Key::named(name), value)))))
}
