//! Learn: one path of lessons and exercises.

mod card_picture;
mod comparison;
mod course_nav;
mod exercise;
mod figure;
mod hand_in;
mod other_courses;
mod outcome;
mod overview;
mod question;
mod reporting;
mod run_figure;
mod screen;
mod step;
mod whose_answer;

pub use screen::Learn;
