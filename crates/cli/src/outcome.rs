//! What a command prints, and how it ends.

use std::io::{self, Write};

use ndrange_text::printable;
use ndrange_values::{Number, Values};
use serde_json::Value;

/// From here on, a double cannot hold every integer.
const FIRST_INEXACT_INTEGER: f64 = (1_u64 << 53) as f64;
const NUMBERS_AT_A_TIME: u32 = 4096;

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
    /// The checks found something that a guess may have caused.
    Question = 4,
}

impl Exit {
    pub fn clean_or_finding(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Finding }
    }
}

pub struct Outcome {
    pub text: String,
    /// The field `buffers` of the JSON object in `text`. As text, they would take many times their own memory.
    pub buffers: Option<Vec<(String, Values)>>,
    pub exit: Exit,
}

impl Outcome {
    pub fn text(text: String, exit: Exit) -> Self {
        Self { text, buffers: None, exit }
    }

    pub fn json(value: &Value, exit: Exit) -> Self {
        Self::text(json_text(value) + "\n", exit)
    }

    pub fn lines(lines: &[String], exit: Exit) -> Self {
        Self::text(lines.iter().map(|line| printable(line) + "\n").collect(), exit)
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        match (&self.buffers, self.text.strip_suffix("}\n")) {
            (Some(buffers), Some(other_fields)) => {
                write!(output, "{other_fields},\"buffers\":{{")?;
                for (index, (name, values)) in buffers.iter().enumerate() {
                    write!(output, "{}{}:", if index == 0 { "" } else { "," }, json_text(&name.as_str().into()))?;
                    write_numbers(values, output)?;
                }
                output.write_all(b"}}\n")?;
            }
            _ => output.write_all(self.text.as_bytes())?,
        }
        output.flush()
    }
}

fn json_text(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        // JSON escapes only the first 32 control characters by itself, and terminals obey the others too.
        if character.is_control() {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}

fn write_numbers(values: &Values, output: &mut impl Write) -> io::Result<()> {
    output.write_all(b"[")?;
    let mut separator: &[u8] = b"";
    for start in (0..values.scalar_count()).step_by(NUMBERS_AT_A_TIME as usize) {
        for number in values.scalars(start..start + NUMBERS_AT_A_TIME) {
            output.write_all(separator)?;
            serde_json::to_writer(&mut *output, &number_json(number))?;
            separator = b",";
        }
    }
    output.write_all(b"]")
}

/// JSON has no NaN, and many of its readers lose the last digits of a large integer. Those are strings.
fn number_json(number: Number) -> Value {
    let text = number.to_string();
    let is_float = matches!(number, Number::Float(_) | Number::Double(_));
    let is_exact = is_float || number.to_f64().abs() < FIRST_INEXACT_INTEGER;
    match serde_json::from_str(&text) {
        Ok(value) if is_exact => value,
        _ => Value::String(text),
    }
}
