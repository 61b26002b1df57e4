//! Courses with their lessons and exercises, the gallery and the glossary, read from text.

mod builtin;
mod content;
mod course;
mod course_file;
mod drawing;
mod exercise;
mod exercise_fields;
mod gallery;
mod glossary;
mod launch_pattern;
mod lesson;
mod lines;
mod markdown;
mod mistake;
mod outline;
mod path;
mod probe;
mod progress;
mod section;
mod translation;

pub use builtin::Builtin;
pub use content::Content;
pub use course::{Course, CoursePage};
pub use course_file::{MAX_COURSE_BYTES, is_course, packed_keys};
pub use drawing::Drawing;
pub use exercise::{Exercise, WrongAnswer};
pub use gallery::GalleryKernel;
pub use glossary::Term;
pub use lesson::{Choice, FollowUp, Lesson, LessonStep, Show};
pub use lines::Lines;
pub use markdown::{Element, Node, read_markdown};
pub use mistake::{Mistake, MistakeKind};
pub use path::{Activity, CardPicture, Chapter, Place, Unit};
pub use probe::{Answer, CostEvidence, Evidence, Probe, VALID_LAUNCH, finding_answer};
pub use progress::Progress;
pub use translation::translated;
