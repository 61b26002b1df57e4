//! NDRange Lab: runs an OpenCL-style launch on the visitor's GPU and explains every work-item.
//!
//! Data flows one way: `experiment` → `launch` → `gpu` → `trace` → `grid` and `explain` → `ui`.

pub mod experiment;
pub mod explain;
pub mod fields;
pub mod gpu;
pub mod grid;
pub mod launch;
pub mod lessons;
pub mod measure;
pub mod schedule;
pub mod text;
pub mod trace;
