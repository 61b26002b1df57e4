//! Learn: one path of lessons and exercises.

mod comparison;
mod exercise;
mod figure;
mod frame;
mod hand_in;
mod motif;
mod other_courses;
mod outcome;
mod overview;
mod place;
mod question;
mod reporting;
mod step;

pub use place::Learn;
