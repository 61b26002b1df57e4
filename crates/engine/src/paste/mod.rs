//! Reads pasted host code, log lines and `clinfo` output as settings. Knows nothing of the GPU or the page.

mod calls;
mod clinfo;
mod program;
mod reading;
mod text;
pub use reading::Reading;
pub use text::read;
