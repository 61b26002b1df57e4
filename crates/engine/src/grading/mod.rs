//! Grades an answer to an exercise. It runs on the simulator with every check, so that a lucky race fails.

mod grade;
mod reference;
mod results;
mod simulation;

pub use reference::title_of;
pub use simulation::{checked_request, grading_budgets};
