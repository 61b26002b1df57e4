//! Opens a JSON file that the page saved, of whichever kind.

use ndrange_experiment::{EXPERIMENT_FORMAT, Experiment, experiment_in, json_in};
use serde_json::Value;

use crate::workbook::{WORKBOOK_FORMAT, Workbook};

/// The format of the file in which a student hands in their answers. It is marked, and never opened as saved work.
pub const HAND_IN_FORMAT: &str = "ndrange-lab hand-in";

#[derive(Clone, Debug, PartialEq)]
pub enum SavedFile {
    Experiment(Experiment),
    Workbook(Workbook),
}

impl SavedFile {
    /// `None` for text that is not meant as such a file. The error is a sentence for the visitor.
    pub fn read(text: &str) -> Option<Result<Self, String>> {
        let file = json_in(text)?;
        Some(file.and_then(|file| Self::of_json(&file).map_err(String::from)))
    }

    fn of_json(file: &Value) -> Result<Self, &'static str> {
        if let Some(experiment) = experiment_in(file) {
            return Ok(Self::Experiment(experiment));
        }
        match file["format"].as_str() {
            Some(EXPERIMENT_FORMAT | WORKBOOK_FORMAT) if file["version"] != 1 => {
                Err("This file is of a version that the page does not know. Reload to get its newest release.")
            }
            Some(WORKBOOK_FORMAT) => {
                Workbook::read(file).map(Self::Workbook).ok_or("A part of this saved work is damaged.")
            }
            Some(HAND_IN_FORMAT) => Err("These are answers to hand in. To mark them, drop their file on the page."),
            _ => Err("This JSON is not an experiment, nor other work that the page saved."),
        }
    }
}
