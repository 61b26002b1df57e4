//! Which steps a visitor has done, as text to keep in the browser.

use std::collections::BTreeSet;

use ndrange_text::inserted;

use crate::course::Course;
use crate::path::Place;

const HEADER: &str = "ndrange-lab progress 1";

/// Names that this release does not know are kept, for the release that does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress(BTreeSet<String>);

/// Such as `groups/first`.
fn entry(course: &Course, place: Place) -> String {
    format!("{}/{}", course.saved_name(&course.lessons[place.lesson].name), course.step(place).name)
}

impl Progress {
    /// `None` for damaged text, or text of another version, which must then be left alone.
    pub fn read(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        if lines.next()? != HEADER {
            return None;
        }
        Some(Self(inserted(lines.map(String::from))))
    }

    pub fn text(&self) -> String {
        let mut text = HEADER.to_owned();
        for entry in &self.0 {
            text.push('\n');
            text += entry;
        }
        text
    }

    pub fn has(&self, course: &Course, place: Place) -> bool {
        self.0.contains(&entry(course, place))
    }

    pub fn add(&mut self, course: &Course, place: Place) {
        self.0.insert(entry(course, place));
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}
