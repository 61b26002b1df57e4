//! What a command prints, and how it ends.

use ndrange_text::printable;
use serde_json::Value;

/// Autograders depend on the numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Clean = 0,
    /// A bug in a kernel, a mistake in a course, or an answer that is not right.
    Finding = 1,
    /// The command could not do its job. Clap ends with this too.
    Failure = 2,
    /// The kernel does not compile, its launch is refused, or it was stopped.
    NotRun = 3,
}

impl Exit {
    pub fn clean_or_finding(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Finding }
    }
}

pub struct Outcome {
    pub text: String,
    pub exit: Exit,
}

impl Outcome {
    pub fn json(value: &Value, exit: Exit) -> Self {
        let mut text = String::new();
        for character in value.to_string().chars() {
            // JSON escapes only the first 32 control characters by itself, and terminals obey the others too.
            if character.is_control() {
                text += &format!("\\u{:04x}", u32::from(character));
            } else {
                text.push(character);
            }
        }
        Self { text: text + "\n", exit }
    }

    pub fn lines(lines: &[String], exit: Exit) -> Self {
        Self { text: lines.iter().map(|line| printable(line) + "\n").collect(), exit }
    }
}
