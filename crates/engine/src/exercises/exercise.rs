//! An exercise.

use ndrange_lab_core::experiment::{Experiment, Key};
use ndrange_text::Fields;

pub struct Exercise(Fields<'static>);

pub fn exercises() -> impl Iterator<Item = Exercise> {
    ndrange_lab_core::lessons::EXERCISE_FILES.iter().map(|file| Exercise(Fields::new(file)))
}

impl Exercise {
    pub fn field(&self, name: &'static str) -> &'static str {
        self.0.get(name).unwrap_or_default()
    }

    /// `hint` or `wrong`.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'static str> {
        self.0.all(name)
    }

    /// `starter` or `reference`.
    pub fn source(&self, name: &'static str) -> String {
        self.0.code(name).unwrap_or_default() + "\n"
    }

    /// Each with its arguments, but without a source.
    pub fn launches(&self) -> impl Iterator<Item = Experiment> {
        self.0.all("launch").map(|line| {
            let (link, numbers) = line.split_once('|').unwrap_or((line, ""));
            let fill_in = |args: String, (place, number): (u32, &str)| args.replace(&format!("${place}"), number);
            let mut experiment = Experiment::from_link(link.trim());
            experiment.set(Key::Args, (1..).zip(numbers.split_whitespace()).fold(self.field("args").into(), fill_in));
            experiment.set(Key::Exercise, self.field("name"));
            experiment
        })
    }
}
