//! NDRange Lab: runs an OpenCL-style launch on the visitor's GPU and explains every work-item.
//!
//! Data flows one way: `experiment` → `launch` → `gpu` → `trace` → `grid` and `explain` → `ui`.

pub mod compiler;
pub mod exercises;
pub mod experiment;
pub mod explain;
mod fields;
pub mod gpu;
pub mod grid;
pub mod launch;
pub mod lessons;
pub mod measure;
pub mod paste;
pub mod schedule;
pub mod simulator;
pub mod text;
pub mod trace;
#[cfg(target_arch = "wasm32")]
pub mod ui;
pub mod workbench;
