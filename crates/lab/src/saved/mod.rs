//! What the visitor keeps: in the browser, and in files. `docs/links-and-scripts.md` has the formats.

mod file;
mod kernel;
mod work;

pub use file::{SavedFile, Workbook, experiment_file};
pub use kernel::{SavedKernel, Version};
pub use work::Work;
