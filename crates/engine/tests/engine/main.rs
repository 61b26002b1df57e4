//! The engine with the compiler and the simulator, and no GPU.

mod checks;
#[path = "../../../../tests/common/mod.rs"]
mod common;
mod cost;
mod cuda;
mod exercises;
mod guessing;
mod host_programs;
mod inspection;
mod language;
mod mistakes;
mod paste;
mod requests;
mod shaders;
