//! Reads pasted host code, kernels, log lines and `clinfo` output as settings.

mod clinfo;
mod host;
mod kernels;
mod logs;
mod reading;
mod text;

pub use text::{read, read_with};
