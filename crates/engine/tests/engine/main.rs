//! The engine with the compiler and the simulator, and no GPU.

mod checks;
#[path = "../../../../tests/common/mod.rs"]
mod common;
mod cost;
mod courses;
mod cuda;
mod cuda_cases;
mod data;
mod drafts;
mod exercises;
mod following;
mod guessing;
mod headers;
mod host_programs;
mod images;
mod inspection;
mod language;
mod marking;
mod memory_limits;
mod mistakes;
mod mutants;
mod orders;
mod requests;
mod rubrics;
mod sequences;
mod shaders;
mod step_figures;
mod step_questions;
mod undefined;
mod verdicts;
