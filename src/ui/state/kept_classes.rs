//! The files of a class, as the browser keeps them from one visit to the next.

use ndrange_teaching::HandIn;
use serde_json::{Value, json};

use crate::ui::browser::storage::{Database, has_large};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SubmittedFile {
    /// With its folders.
    pub name: String,
    /// The error says why it has none.
    pub text: Result<String, String>,
}

impl SubmittedFile {
    /// The name of the course that it answers. `None` if it is no hand-in.
    pub fn course(&self) -> Option<String> {
        Some(HandIn::read(self.text.as_ref().ok()?).ok()?.course)
    }
}

pub async fn kept_class(course: &str) -> Vec<SubmittedFile> {
    let text = if has_large() { Database::CLASSES.get(course).await } else { None };
    let kept: Value = serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default();
    let file_in = |entry: &Value| {
        let text = |field: &str| entry[field].as_str().map(String::from);
        Some(SubmittedFile { name: text("name")?, text: text("text").ok_or(text("trouble").unwrap_or_default()) })
    };
    kept["files"].as_array().into_iter().flatten().filter_map(file_in).collect()
}

/// Whether the browser now has just these files for the course.
pub async fn keep_class(course: &str, files: &[SubmittedFile]) -> bool {
    let entry = |file: &SubmittedFile| json!({ "name": file.name, "text": file.text.as_ref().ok(), "trouble": file.text.as_ref().err() });
    let text = json!({ "version": 1, "files": Value::from_iter(files.iter().map(entry)) }).to_string();
    Database::CLASSES.set(course, (!files.is_empty()).then_some(&text)).await.is_ok()
}
