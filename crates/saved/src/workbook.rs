//! The file that holds all that one browser keeps.

use ndrange_course::Progress;
use ndrange_experiment::file_text;
use serde_json::{Value, json};

use crate::course::SavedCourse;
use crate::kernel::SavedKernel;
use crate::work::Work;

pub const WORKBOOK_FORMAT: &str = "ndrange-lab workbook";

/// In the file, each part is a string with the text that the browser stores for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workbook {
    pub kernels: Vec<SavedKernel>,
    pub progress: Progress,
    pub work: Work,
    /// Each as the keys of a link.
    pub devices: Vec<String>,
    pub courses: Vec<SavedCourse>,
}

impl Workbook {
    pub fn text(&self) -> String {
        file_text(&json!({
            "format": WORKBOOK_FORMAT,
            "version": 1,
            "kernels": Vec::from_iter(self.kernels.iter().map(SavedKernel::text)),
            "progress": self.progress.text(),
            "work": self.work.text(),
            "devices": self.devices,
            "courses": Vec::from_iter(self.courses.iter().map(SavedCourse::text)),
        }))
    }

    /// The kernel that a line of the file holds, if it holds one. Each has a line to itself, so that a file with many
    /// pictures can be written and read one kernel at a time.
    pub fn kernel_on(line: &str) -> Option<SavedKernel> {
        let text: String = serde_json::from_str(line.trim_end().trim_end_matches(',')).ok()?;
        SavedKernel::read(&text)
    }

    /// The same line, with another kernel on it.
    pub fn line_with(kernel: &SavedKernel, line: &str) -> String {
        let comma = if line.trim_end().ends_with(',') { "," } else { "" };
        format!("    {}{comma}\n", file_text(&kernel.text().into()).trim_end())
    }

    /// `None` if any part is damaged.
    pub(crate) fn read(file: &Value) -> Option<Self> {
        // A file from an earlier release has no courses.
        let courses = texts_in(&file["courses"]).unwrap_or_default();
        Some(Self {
            kernels: texts_in(&file["kernels"])?.into_iter().map(SavedKernel::read).collect::<Option<_>>()?,
            progress: Progress::read(file["progress"].as_str()?)?,
            work: Work::read(file["work"].as_str()?)?,
            devices: texts_in(&file["devices"])?.into_iter().map(String::from).collect(),
            courses: courses.into_iter().map(SavedCourse::read).collect::<Option<_>>()?,
        })
    }
}

/// `None` unless it is a list of strings.
fn texts_in(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}
