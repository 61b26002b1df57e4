//! Reads pasted host code, log lines and `clinfo` output as settings.

mod calls;
mod clinfo;
mod program;
mod reading;
mod text;
pub use text::read;
