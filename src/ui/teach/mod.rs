//! A teacher's screens within Learn: writing a course, and marking a class.

mod copies;
mod drafting;
mod dropped_class;
mod handing_out;
mod marks;
mod preview;
mod writing;

pub use copies::description_of;
pub use drafting::{Draft, add_draft};
pub use dropped_class::open_hand_ins;
pub use handing_out::students_keys;
pub use marks::MarksPage;
pub use writing::WritingPage;
