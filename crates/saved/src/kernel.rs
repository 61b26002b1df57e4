//! One of the visitor's kernels, or one of their answers to an exercise.

use std::collections::BTreeMap;

use ndrange_course::Course;
use ndrange_experiment::{ArgumentMemory, Experiment, KernelText, Key, kernel_heads};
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
    /// The name under which its pictures and tables are stored apart. It is empty if the experiment holds them.
    #[serde(rename = "storedData", skip_serializing_if = "String::is_empty")]
    stored_data: String,
}

/// A saved kernel as it was at one time. An edit may replace only the version that it started from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub id: String,
    pub edited: u64,
}

impl SavedKernel {
    pub fn new(Version { id, edited }: Version, experiment: &Experiment, arguments: ArgumentMemory) -> Self {
        let mut experiment = experiment.without_lesson().without(&OF_VIEW);
        // Changes to another's answer are kept, but never as an answer of the visitor's.
        if experiment.gives(Key::AnswerOf) {
            experiment = experiment.without(&[Key::Exercise, Key::AnswerOf]);
        }
        let experiment = experiment.pairs();
        Self { version: 1, id, edited, experiment, arguments, ..Self::default() }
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
        serde_json::from_str(text).ok().filter(|kernel: &Self| matches!(kernel.version, 1 | 2) && !kernel.id.is_empty())
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn version(&self) -> Version {
        Version { id: self.id.clone(), edited: self.edited }
    }

    pub fn stored_data(&self) -> Option<&str> {
        (!self.stored_data.is_empty()).then_some(&self.stored_data)
    }

    /// The text of the key `data`, if it holds one.
    pub fn data(&self) -> Option<&str> {
        self.get(Key::Data)
    }

    /// It is then of version 2, so that an earlier release does not open it without its data.
    pub fn with_stored_data(mut self, name: String) -> Self {
        self.experiment.remove(Key::Data.name());
        Self { version: 2, stored_data: name, ..self }
    }

    /// It then stands by itself, as a backup needs it to.
    pub fn with_data(mut self, text: &str) -> Self {
        self.experiment.insert(Key::Data.name().into(), text.into());
        Self { version: 1, stored_data: String::new(), ..self }
    }

    /// Without any data that is stored apart.
    pub fn experiment(&self) -> Experiment {
        Experiment::from_pairs(&self.experiment)
    }

    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        let is_value = |(name, _): &(&String, &String)| *name != Key::Origins.name();
        self.experiment.iter().filter(is_value).eq(other.experiment.iter().filter(is_value))
            && self.course == other.course
            && self.stored_data == other.stored_data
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
        let chosen = self.get(Key::Kernel).and_then(|name| name.split('<').next());
        let heads = kernel_heads(&self.source());
        let head = heads.iter().find(|head| Some(head.name.as_str()) == chosen).or(heads.first());
        head.map_or("Untitled", |head| &head.name).into()
    }

    fn get(&self, key: Key) -> Option<&str> {
        self.experiment.get(key.name()).map(String::as_str)
    }
}

/// What an answer stores as the name of its course.
fn stored_name(course: &Course) -> &str {
    if course.is_built_in { "" } else { &course.name }
}
