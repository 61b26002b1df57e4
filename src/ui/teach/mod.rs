//! A teacher's screens within Learn: writing a course, and marking a class.

mod copies;
mod drafting;
mod handing_out;
mod preview;
mod writing;

pub use copies::description_of;
pub use drafting::{Draft, add_draft};
pub use handing_out::students_keys;
pub use writing::WritingPage;
