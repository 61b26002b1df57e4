//! Programs and files for the visitor to save.

mod buffer_files;
mod png;
pub mod programs;
mod short_link;
pub mod tables;

pub use buffer_files::{npy, table_rows};
pub use png::png;
pub use short_link::shorten;
