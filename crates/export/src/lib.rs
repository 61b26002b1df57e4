//! Programs and files for the visitor to save.

mod buffer_files;
pub mod tables;

pub use buffer_files::{npy, table_rows};
