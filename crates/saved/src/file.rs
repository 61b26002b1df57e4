//! The JSON files that the page writes and opens.

use ndrange_course::Progress;
use ndrange_experiment::{Experiment, Key, text_for};
use ndrange_text::without_fences;
use serde_json::{Value, json};

use crate::course::SavedCourse;
use crate::kernel::SavedKernel;
use crate::work::Work;

const EXPERIMENT: &str = "ndrange-lab experiment";
const WORKBOOK: &str = "ndrange-lab workbook";

/// All that one browser keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workbook {
    pub kernels: Vec<SavedKernel>,
    pub progress: Progress,
    pub work: Work,
    /// Each as the keys of a link.
    pub devices: Vec<String>,
    pub courses: Vec<SavedCourse>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SavedFile {
    Experiment(Experiment),
    Workbook(Workbook),
}

/// No browser can take the file for markup, whatever it is served as.
pub fn file_text(file: &Value) -> String {
    format!("{file:#}\n").replace('<', "\\u003c")
}

pub fn experiment_file(experiment: &Experiment) -> String {
    file_text(
        &json!({ "format": EXPERIMENT, "version": 1, "experiment": Experiment::from_link(&experiment.link()).pairs() }),
    )
}

impl Workbook {
    pub fn text(&self) -> String {
        let kernels = Vec::from_iter(self.kernels.iter().map(SavedKernel::text));
        let progress = self.progress.text();
        let work = self.work.text();
        file_text(&json!({
            "format": WORKBOOK, "version": 1, "kernels": kernels, "progress": progress, "work": work, "devices": self.devices,
            "courses": Vec::from_iter(self.courses.iter().map(SavedCourse::text)),
        }))
    }

    fn read(file: &Value) -> Option<Self> {
        let texts = |name: &str| file[name].as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
        Some(Self {
            kernels: texts("kernels")?.into_iter().map(SavedKernel::read).collect::<Option<_>>()?,
            progress: Progress::read(file["progress"].as_str()?)?,
            work: Work::read(file["work"].as_str()?)?,
            devices: texts("devices")?.into_iter().map(String::from).collect(),
            courses: texts("courses").unwrap_or_default().into_iter().map(SavedCourse::read).collect::<Option<_>>()?,
        })
    }
}

impl SavedFile {
    /// `None` for text that is not meant as such a file.
    pub fn read(text: &str) -> Option<Result<Self, String>> {
        let text = &without_fences(text.trim_start_matches('\u{feff}'));
        let is_json = text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
        is_json.then(|| Self::read_json(text))
    }

    fn read_json(text: &str) -> Result<Self, String> {
        let file: Value =
            serde_json::from_str(text).map_err(|cause| format!("This JSON is damaged or cut short: {cause}."))?;
        let found = match (file["format"].as_str(), file["experiment"].as_object()) {
            (Some(EXPERIMENT | WORKBOOK), _) if file["version"] != 1 => {
                return Err(
                    "This file is of a version that the page does not know. Reload to get its newest release.".into()
                );
            }
            (Some(EXPERIMENT), Some(keys)) => {
                let given = keys.iter().filter(|(_, value)| !value.is_null());
                Some(Self::Experiment(Experiment::from_pairs(
                    given.map(|(name, value)| (name, text_for(Key::named(name), value))),
                )))
            }
            (Some(WORKBOOK), _) => {
                Some(Self::Workbook(Workbook::read(&file).ok_or("A part of this saved work is damaged.")?))
            }
            (Some("ndrange-lab hand-in"), _) => {
                return Err("These are answers to hand in. To mark them, drop their file on the page.".into());
            }
            _ => None,
        };
        found.ok_or_else(|| "This JSON is not an experiment, nor other work that the page saved.".into())
    }
}
