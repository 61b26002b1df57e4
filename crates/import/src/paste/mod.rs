//! Reads pasted host code, kernels, log lines and `clinfo` output as settings.

mod clinfo;
mod common;
mod host_code;
mod kernels;
mod logs;
mod text;

pub use text::{read, read_with};
