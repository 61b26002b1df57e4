//! One of the visitor's kernels, or one of their answers to an exercise.

use std::collections::BTreeMap;

use ndrange_course::Course;
use ndrange_experiment::{ArgumentMemory, Experiment, KernelText, Key};
use serde::{Deserialize, Serialize};

/// These keys say how the page shows an experiment, and so are not saved with it.
const OF_VIEW: [Key; 5] = [Key::Mode, Key::Report, Key::View, Key::Item, Key::Saved];

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SavedKernel {
    /// The version of the stored format.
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
        let experiment = experiment.without_lesson().without(&OF_VIEW).pairs();
        Self { version: 1, id, name: String::new(), edited, experiment, course: String::new(), arguments }
    }

    /// If it answers an exercise, that is now an exercise of this course.
    pub fn in_course(self, course: &Course) -> Self {
        let name = if self.exercise().is_some() { stored_name(course) } else { "" };
        Self { course: name.into(), ..self }
    }

    /// Two courses may each have an exercise of one name.
    pub fn answers(&self, course: &Course, exercise: &str) -> bool {
        self.exercise() == Some(exercise) && self.course == stored_name(course)
    }

    /// `None` for damaged text, or text of another version, which must then be left alone.
    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|kernel: &Self| kernel.version == 1 && !kernel.id.is_empty())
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
        self.experiment == other.experiment && self.course == other.course
    }

    pub fn source(&self) -> String {
        KernelText::of(&self.experiment()).unpacked().unwrap_or_default()
    }

    /// The exercise that it answers.
    pub fn exercise(&self) -> Option<&str> {
        self.get(Key::Exercise)
    }

    /// Its given name, or else that of its first kernel function.
    pub fn title(&self) -> String {
        if !self.name.trim().is_empty() {
            return self.name.clone();
        }
        let function = self.get(Key::Kernel).or_else(|| first_kernel_name(self.get(Key::Source)?));
        function.filter(|name| is_identifier(name)).unwrap_or("Untitled").into()
    }

    fn get(&self, key: Key) -> Option<&str> {
        self.experiment.get(key.name()).map(String::as_str)
    }
}

/// What an answer stores as the name of its course.
fn stored_name(course: &Course) -> &str {
    if course.is_built_in { "" } else { &course.name }
}

/// The word between `kernel void` and its bracket. A title is not worth a compilation.
fn first_kernel_name(source: &str) -> Option<&str> {
    let (_, after_kernel) = source.split_once("kernel ")?;
    let (_, after_void) = after_kernel.split_once("void ")?;
    let (name, _) = after_void.split_once('(')?;
    Some(name.trim())
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_alphanumeric() || character == '_')
}
