//! What a command prints, and how it ends.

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
        Self { text: format!("{value}\n"), exit }
    }

    pub fn lines(lines: &[String], exit: Exit) -> Self {
        Self { text: lines.iter().map(|line| printable(line) + "\n").collect(), exit }
    }
}

/// A terminal would obey the control characters in a student's name or kernel.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !"\n\t".contains(character), " ")
}
