//! Grades an answer to an exercise. It runs on the simulator with every check, so that a lucky race fails.

mod grade;
mod reference;
mod results;
mod simulation;
