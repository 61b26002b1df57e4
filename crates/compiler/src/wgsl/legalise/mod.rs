//! Rewrites what WGSL lacks in terms of what it has, from IR to IR. `passes.rs` has the order.
//!
//! The `.cl` files are the library that the passes call. It is OpenCL C, and goes through this compiler.

mod conversions;
mod large_groups;
pub mod library;
mod narrow;
pub mod passes;
pub mod printing;
mod rewriter;
mod sleep;
mod warps;
mod wide;
mod wide_values;
