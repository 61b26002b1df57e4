//! Courses with their lessons and exercises, the gallery and the glossary, read from text.

mod builtin;
mod collection;
mod course;
mod course_file;
mod exercise;
mod gallery;
mod glossary;
mod lesson;
mod markdown;
mod path;
mod probe;
mod progress;
mod section;
mod translation;

pub use builtin::Builtin;
pub use collection::Content;
pub use course::{Course, CoursePage};
pub use course_file::{MAX_COURSE_BYTES, is_course, packed_keys};
pub use exercise::{Exercise, WrongAnswer};
pub use gallery::GalleryKernel;
pub use glossary::Term;
pub use lesson::{Choice, Lesson, LessonStep, Sequel, Show};
pub use markdown::{Element, Node, read_markdown};
pub use path::{Activity, Chapter, Motif, Place, Unit};
pub use probe::{Answer, CostEvidence, Evidence, Probe};
pub use progress::Progress;
pub use section::{Lines, Mistake};
pub use translation::translated;
