//! A teacher's work on a course: drafting its parts, checking it, making a student's copy, and marking answers.
//! The page and the command line share all of it, and differ only in the engine that they ask.

mod check;
mod check_exercise;
mod check_step;
mod draft_exercise;
mod draft_question;
mod draft_step;
mod hand_in;
mod leaks;
mod marks;
mod marks_table;
mod step_run;
mod students_copy;
mod writing;

pub use check::{check_course, doubts_about, unfit_for_marking};
pub use draft_exercise::with_exercise;
pub use draft_step::with_step;
pub use hand_in::{HandIn, HandedAnswer, MAX_HAND_IN_BYTES, MAX_NAME_CHARACTERS, TOO_LARGE_TO_HAND_IN, is_hand_in};
pub use marks::{MAX_CLASS, Mark, MarkedFile, WHAT_MARKS_PROVE, compare_files, mark_file};
pub use marks_table::{COUNTS, marks_csv};
pub use students_copy::students_copy;
pub use writing::new_course;
