//! The launches of an exercise, each made from one `launch` line and from the fields that they all share.

use ndrange_experiment::{Experiment, Key};
use ndrange_text::{Field, quoted};

use crate::mistake::Mistakes;

/// A placeholder has at most two digits.
const MAX_NUMBERS: usize = 99;

/// What all launches of an exercise share. In it, the placeholders `$1`, `$2`, … stand for each launch's own numbers.
#[derive(Clone, Copy)]
pub(crate) struct LaunchPattern<'a> {
    /// The exercise's name.
    pub exercise: &'a str,
    pub arguments: &'a str,
    /// Keys as in a link.
    pub setup: &'a str,
    /// More keys, for an exercise with several kernels.
    pub sequence: &'a str,
}

impl LaunchPattern<'_> {
    /// `line` has the launch's keys, and then its numbers, as in `global=16&local=4 | 16`.
    pub fn launch(self, line: &str) -> Experiment {
        let (link, numbers) = line.split_once('|').unwrap_or((line, ""));
        let numbers = Vec::from_iter(numbers.split_whitespace().take(MAX_NUMBERS));
        let shared_keys = filled_in(&format!("{}&{}", self.setup, self.sequence), &numbers);
        let mut launch = Experiment::from_link(&format!("{}&{shared_keys}", link.trim()));
        if launch.entries().is_empty() && !launch.gives(Key::Args) {
            launch.set(Key::Args, filled_in(self.arguments, &numbers));
        }
        launch.set(Key::Exercise, self.exercise);
        launch
    }

    /// The launch that a field gives. A placeholder that has no number is a mistake, and so is an unknown key.
    pub fn checked_launch(self, field: &Field, mistakes: &mut Mistakes) -> Experiment {
        let launch = self.launch(field.value);
        let texts = [Key::Args, Key::Buffers, Key::Launches, Key::Options].map(|key| launch.get(key)).concat();
        if let Some(digit) = (1..=9).find(|digit| texts.contains(&format!("${digit}"))) {
            mistakes.add(field.line, format!("This launch has no number for ${digit}. Its numbers follow a “ | ”."));
        }
        for key in launch.unknown_keys() {
            mistakes.add(field.line, format!("A link has no key called {}.", quoted(key)));
        }
        launch
    }
}

fn filled_in(pattern: &str, numbers: &[&str]) -> String {
    let mut text = pattern.to_owned();
    // The highest comes first, since `$1` is also the start of `$10`.
    for (index, number) in numbers.iter().enumerate().rev() {
        text = text.replace(&format!("${}", index + 1), number);
    }
    text
}
