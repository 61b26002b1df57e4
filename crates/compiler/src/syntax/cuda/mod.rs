//! The part of C++ that CUDA kernels use, on top of the grammar of C.

mod callables;
mod classes;
mod expressions;
mod host;
mod names;
mod not_taken;
mod templates;
pub mod tree;
mod unit;

pub use unit::parse_cuda;
