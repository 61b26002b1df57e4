//! The course that the experiment on screen names.

use leptos::prelude::*;
use ndrange_course::Course;

use super::courses::CourseMissing;

pub struct CurrentCourse {
    /// It is an empty one while the named one is `missing`.
    pub course: RwSignal<&'static Course>,
    pub missing: RwSignal<Option<CourseMissing>>,
}

impl CurrentCourse {
    pub fn new(built_in: &'static Course) -> Self {
        Self { course: RwSignal::new(built_in), missing: RwSignal::new(None) }
    }
}
