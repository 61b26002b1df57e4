//! A teacher's work on a course: drafting its parts, checking it, making a student's copy, and marking answers.
//! The page and the command line share all of it, and differ only in the engine that they ask.

mod check;
mod step_run;
mod students_copy;
mod writing;

pub use check::{check_course, unfit_for_marking};
pub use students_copy::students_copy;
pub use writing::new_course;
