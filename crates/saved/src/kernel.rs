//! One of the visitor's kernels, or one of their answers to an exercise.

use std::collections::BTreeMap;

use ndrange_course::Course;
use ndrange_experiment::{ArgumentMemory, Experiment, KernelText, Key};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SavedKernel {
    version: u32,
    pub id: String,
    /// It is empty until the visitor gives one.
    pub name: String,
    /// In milliseconds since 1970. It is 0 for work of the first release, which kept no time.
    pub edited: u64,
    experiment: BTreeMap<String, String>,
    /// The name of the course whose exercise it answers. It is empty for the built-in one.
    #[serde(skip_serializing_if = "String::is_empty")]
    course: String,
    pub arguments: ArgumentMemory,
}

/// A saved kernel as it was at one time. An edit may replace only the version that it started from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub id: String,
    pub edited: u64,
}

impl SavedKernel {
    pub fn new(Version { id, edited }: Version, experiment: &Experiment, arguments: ArgumentMemory) -> Self {
        let own = experiment.without_lesson().without(&[Key::Mode, Key::Report, Key::View, Key::Item, Key::Saved]);
        Self { version: 1, id, name: String::new(), edited, experiment: own.pairs(), course: String::new(), arguments }
    }

    pub fn in_course(self, course: &Course) -> Self {
        let is_needed = !course.is_built_in && self.exercise().is_some();
        Self { course: if is_needed { course.name.clone() } else { String::new() }, ..self }
    }

    /// Two courses may each have an exercise of one name.
    pub fn answers(&self, course: &Course, exercise: &str) -> bool {
        self.exercise() == Some(exercise) && self.course == if course.is_built_in { "" } else { &course.name }
    }

    /// `None` for damaged text, or text of another version, which must then be left alone.
    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(Self::is_known)
    }

    fn is_known(&self) -> bool {
        self.version == 1 && !self.id.is_empty()
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn version(&self) -> Version {
        Version { id: self.id.clone(), edited: self.edited }
    }

    pub fn experiment(&self) -> Experiment {
        Experiment::from_pairs(&self.experiment)
    }

    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        (&self.experiment, &self.course) == (&other.experiment, &other.course)
    }

    pub fn source(&self) -> String {
        KernelText::of(&self.experiment()).unpacked().unwrap_or_default()
    }

    /// The exercise that it answers.
    pub fn exercise(&self) -> Option<&str> {
        self.experiment.get(Key::Exercise.name()).map(String::as_str)
    }

    /// Its given name, or else that of its first kernel function.
    pub fn title(&self) -> String {
        if !self.name.trim().is_empty() {
            return self.name.clone();
        }
        let source = self.experiment.get(Key::Source.name()).map_or("", String::as_str);
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(|next| next.is_alphanumeric() || next == '_');
        let name = || Some(source.split_once("kernel ")?.1.split_once("void ")?.1.split_once('(')?.0.trim());
        let chosen = self.experiment.get(Key::Kernel.name()).map(String::as_str);
        chosen.or_else(name).filter(is_name).unwrap_or("Untitled").into()
    }
}
