//! Tells apart the copies of a course that a browser keeps.

use ndrange_saved::{CourseOrigin, SavedCourse};

use crate::ui::browser::timing::time_text;

pub fn description_of(saved: &SavedCourse) -> String {
    let copy = match (saved.field("reference"), saved.field("expected")) {
        (Some(_), _) => "Teacher's copy",
        (_, Some(_)) => "Student's copy",
        _ => "Course",
    };
    match &saved.origin {
        CourseOrigin::Here => format!("{copy}, {}", time_text(saved.edited)),
        CourseOrigin::Link => format!("{copy} from a link, {}", time_text(saved.edited)),
        CourseOrigin::Site(address) => format!("{copy} from {address}"),
    }
}
