//! The course that the experiment on screen names.

use leptos::prelude::*;
use ndrange_course::Course;

use super::courses::Absence;

pub struct CurrentCourse {
    /// It is an empty one while there is an `absence`.
    pub course: RwSignal<&'static Course>,
    pub absence: RwSignal<Option<Absence>>,
}

impl CurrentCourse {
    pub fn new(built_in: &'static Course) -> Self {
        Self { course: RwSignal::new(built_in), absence: RwSignal::new(None) }
    }
}
