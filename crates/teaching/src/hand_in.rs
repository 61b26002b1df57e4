//! The file in which a student hands in their answers. `docs/marking.md` has the format.

use ndrange_experiment::file_text;
use ndrange_saved::HAND_IN_FORMAT;
use ndrange_text::{quoted, sort_by, without_fences};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const MAX_HAND_IN_BYTES: usize = 2 << 20;
pub const TOO_LARGE_TO_HAND_IN: &str = "The file is larger than the limit of 2 MiB.";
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
    text.contains(&format!("\"{HAND_IN_FORMAT}\""))
}

impl HandIn {
    /// The error says why marking would refuse it.
    pub fn text(&self) -> Result<String, String> {
        let text = file_text(&json!({
            "format": HAND_IN_FORMAT,
            "version": 1,
            "course": self.course,
            "student": self.student.trim(),
            "answers": self.answers,
        }));
        Self::read(&text)?;
        Ok(text)
    }

    /// The error is a sentence for the teacher.
    pub fn read(text: &str) -> Result<Self, String> {
        if text.len() > MAX_HAND_IN_BYTES {
            return Err(TOO_LARGE_TO_HAND_IN.into());
        }
        let text = &without_fences(text.trim_start_matches('\u{feff}'));
        let damaged = |cause: serde_json::Error| format!("The file is damaged or cut short: {cause}.");
        let file: Value = match serde_json::from_str(text) {
            Ok(file) => file,
            Err(cause) if text.trim_start().starts_with('{') => return Err(damaged(cause)),
            Err(_) => Value::Null,
        };
        if file["format"] != HAND_IN_FORMAT {
            return Err("This is not a file that “Hand in” saved.".into());
        }
        if file["version"] != 1 {
            let version = quoted(&file["version"].to_string());
            return Err(format!("This release reads files of version 1, not {version}."));
        }
        // Reading the text again, and not the value, refuses a field that is given twice.
        let mut hand_in: Self = serde_json::from_str(text).map_err(damaged)?;
        hand_in.student = hand_in.student.trim().into();
        check_answers(&hand_in.answers)?;
        check_name(&hand_in.student)?;
        Ok(hand_in)
    }
}

fn check_answers(answers: &[HandedAnswer]) -> Result<(), String> {
    let mut exercises = Vec::from_iter(answers.iter().map(|answer| &answer.exercise));
    sort_by(&mut exercises, Ord::cmp);
    if let Some(pair) = exercises.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("The file has two answers to {}.", quoted(pair[0])));
    }
    Ok(())
}

fn check_name(student: &str) -> Result<(), String> {
    if student.is_empty() {
        return Err("The student's name is missing.".into());
    }
    if student.contains(char::REPLACEMENT_CHARACTER) {
        return Err("The student's name cannot be read. Save the file as UTF-8.".into());
    }
    if student.chars().count() > MAX_NAME_CHARACTERS || student.contains(char::is_control) {
        return Err(format!("A name is one line of at most {MAX_NAME_CHARACTERS} characters."));
    }
    Ok(())
}
