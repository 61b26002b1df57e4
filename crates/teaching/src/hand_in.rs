//! The file in which a student hands in their answers. `docs/marking.md` has the format.

use ndrange_saved::file_text;
use ndrange_text::{quoted, without_fences};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const FORMAT: &str = "ndrange-lab hand-in";
pub const MAX_HAND_IN_BYTES: usize = 2 << 20;
pub const MAX_NAME_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct HandIn {
    /// The course's name.
    pub course: String,
    pub student: String,
    pub answers: Vec<HandedAnswer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct HandedAnswer {
    pub exercise: String,
    pub source: String,
}

/// Whether a text is meant as such a file, even if it is damaged.
pub fn is_hand_in(text: &str) -> bool {
    text.contains(&format!("\"{FORMAT}\""))
}

impl HandIn {
    /// The error says why marking would refuse it.
    pub fn text(&self) -> Result<String, String> {
        let Self { course, student, answers } = self;
        let text = file_text(
            &json!({ "format": FORMAT, "version": 1, "course": course, "student": student.trim(), "answers": answers }),
        );
        Self::read(&text).map(|_| text)
    }

    /// The error is a sentence for the teacher.
    pub fn read(text: &str) -> Result<Self, String> {
        if text.len() > MAX_HAND_IN_BYTES {
            return Err("The file is larger than the limit of 2 MiB.".into());
        }
        let text = &without_fences(text.trim_start_matches('\u{feff}'));
        let damaged = |cause: serde_json::Error| format!("The file is damaged or cut short: {cause}.");
        let file: Value = match serde_json::from_str(text) {
            Err(cause) if text.trim_start().starts_with('{') => return Err(damaged(cause)),
            found => found.unwrap_or_default(),
        };
        if file["format"] != FORMAT {
            return Err("This is not a file that “Hand in” saved.".into());
        } else if file["version"] != 1 {
            return Err(format!(
                "This release reads files of version 1, not {}.",
                quoted(&file["version"].to_string())
            ));
        }
        // Reading the text again, and not the value, refuses a field that is given twice.
        let own: Self = serde_json::from_str(text).map_err(damaged)?;
        Self { student: own.student.trim().into(), ..own }.checked()
    }

    fn checked(self) -> Result<Self, String> {
        let mut names = Vec::from_iter(self.answers.iter().map(|answer| &answer.exercise));
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!("The file has two answers to {}.", quoted(pair[0]))),
            None if self.student.is_empty() => Err("The student's name is missing.".into()),
            None if self.student.contains('\u{fffd}') => {
                Err("The student's name cannot be read. Save the file as UTF-8.".into())
            }
            None if self.student.chars().count() > MAX_NAME_CHARACTERS || self.student.contains(char::is_control) => {
                Err(format!("A name is one line of at most {MAX_NAME_CHARACTERS} characters."))
            }
            None => Ok(self),
        }
    }
}
