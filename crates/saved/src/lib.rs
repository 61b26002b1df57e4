//! What the visitor keeps: in the browser, and in files. `docs/links-and-scripts.md` has the formats.

mod course;
mod kernel;
mod saved_file;
mod work;
mod workbook;

pub use course::{CourseOrigin, SavedCourse};
pub use kernel::{SavedKernel, Version};
pub use saved_file::{HAND_IN_FORMAT, SavedFile};
pub use work::Work;
pub use workbook::Workbook;
