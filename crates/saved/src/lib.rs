//! What the visitor keeps: in the browser, and in files. `docs/links-and-scripts.md` has the formats.

mod course;
mod file;
mod kernel;
mod work;

pub use course::{CourseOrigin, SavedCourse};
pub use file::{SavedFile, Workbook, experiment_file, file_text};
pub use kernel::{SavedKernel, Version};
pub use work::Work;
