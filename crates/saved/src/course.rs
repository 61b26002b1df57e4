//! A course that the browser keeps: one that the visitor wrote or opened, or its copy of a hosted one.

use ndrange_experiment::{Experiment, Key};
use ndrange_text::Fields;
use serde::{Deserialize, Serialize};

use crate::kernel::Version;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CourseOrigin {
    /// It was written here, or opened from a file.
    Here,
    Link,
    /// With its address.
    Site(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct SavedCourse {
    /// The version of the stored format.
    version: u32,
    pub id: String,
    /// In milliseconds since 1970.
    pub edited: u64,
    pub origin: CourseOrigin,
    /// The text of its file.
    pub file: String,
}

impl SavedCourse {
    pub fn new(Version { id, edited }: Version, origin: CourseOrigin, file: String) -> Self {
        Self { version: 1, id, edited, origin, file }
    }

    /// `None` for damaged text, or text of another version, which must then be left alone.
    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|course: &Self| course.version == 1)
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn version(&self) -> Version {
        Version { id: self.id.clone(), edited: self.edited }
    }

    /// The keys of a link that lead to it. A hosted one is fetched anew where that is possible.
    pub fn keys(&self) -> Experiment {
        let pair = match &self.origin {
            CourseOrigin::Site(address) => (Key::Course.name(), address),
            CourseOrigin::Here | CourseOrigin::Link => (Key::SavedCourse.name(), &self.id),
        };
        Experiment::from_pairs([pair])
    }

    /// The first field of that name. It is much quicker than reading the whole course.
    pub fn field(&self, name: &'static str) -> Option<&str> {
        Fields::new(&self.file).get(name)
    }
}
