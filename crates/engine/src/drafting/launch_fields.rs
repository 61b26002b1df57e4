//! Writes the launches of a drafted exercise as fields, in which what they share is written once.

use ndrange_experiment::{Experiment, Key};
use ndrange_text::{field, joined};

use super::launches::DraftLaunches;

/// The keys that are the same in every launch, and so go into `setup`.
pub const SHARED_KEYS: [Key; 4] = [Key::Kernel, Key::Options, Key::Files, Key::Data];
/// A draft's placeholders have one digit.
const MAX_PLACEHOLDERS: usize = 9;

pub fn launch_fields(launches: &DraftLaunches) -> String {
    let first = &launches.shown[0].launch;
    let shown_count = launches.shown.len();
    let mut fields = String::new();
    let setup = Experiment::from_link("view=learn").with_keys_of(first, &SHARED_KEYS).keys_text();
    if !setup.is_empty() {
        fields += &field("setup", &setup);
    }

    let arguments = Vec::from_iter(launches.all().map(|trial| trial.launch.get(Key::Args)));
    let mut numbers = Vec::new();
    // A launch for marking may have other kinds of data, and then spells out its own arguments.
    if !first.is_sequence()
        && let Some(pattern) = Pattern::of(&arguments).or_else(|| Pattern::of(&arguments[..shown_count]))
        && !pattern.text.is_empty()
    {
        fields += &field("args", &pattern.text);
        numbers = pattern.numbers;
    }

    for (index, trial) in launches.all().enumerate() {
        let keys = trial.launch.clone().without(&SHARED_KEYS);
        let line = match numbers.get(index) {
            Some(numbers) => format!("{} | {numbers}", keys.without(&[Key::Args]).keys_text()),
            None => keys.keys_text(),
        };
        let name = if index < shown_count { "launch" } else { "marking launch" };
        fields += &field(name, line.trim_end_matches([' ', '|']));
    }
    fields
}

/// One text that stands for the arguments of several launches.
struct Pattern {
    /// It has the placeholders `$1`, `$2`, … where their numbers differ.
    text: String,
    /// For each launch, the numbers to put there, with spaces between them.
    numbers: Vec<String>,
}

impl Pattern {
    /// `None` if the launches' arguments, which are JSON, differ in more than a few numbers.
    fn of(arguments: &[&str]) -> Option<Self> {
        // Each name and each value is a piece of its own, with the punctuation that follows it.
        let rows =
            Vec::from_iter(arguments.iter().map(|json| Vec::from_iter(json.split_inclusive([':', ',', '}', ']']))));
        let mut text = String::new();
        // For each placeholder, its number in each launch.
        let mut placeholders = Vec::<Vec<&str>>::new();
        for (index, piece) in rows[0].iter().enumerate() {
            if rows.iter().any(|row| row.len() != rows[0].len()) {
                return None;
            }
            let values = Vec::from_iter(rows.iter().map(|row| row[index].trim_end_matches([',', '}', ']'])));
            if values.iter().all(|value| *value == values[0]) {
                text += piece;
                continue;
            }
            if values.iter().any(|value| value.parse::<f64>().is_err()) {
                return None;
            }
            let punctuation = &piece[values[0].len()..];
            let placeholder = placeholders.iter().position(|earlier| *earlier == values).unwrap_or(placeholders.len());
            if placeholder == placeholders.len() {
                placeholders.push(values);
            }
            text += &format!("${}{punctuation}", placeholder + 1);
        }
        if placeholders.len() > MAX_PLACEHOLDERS {
            return None;
        }
        let numbers = (0..rows.len()).map(|row| joined(placeholders.iter().map(|values| values[row]), " "));
        Some(Self { text, numbers: numbers.collect() })
    }
}
