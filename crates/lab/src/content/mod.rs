//! Lessons, exercises, the gallery, the glossary and stored runs, read from the files of `content/`.

mod builtin;
mod collection;
mod exercise;
mod gallery;
mod glossary;
mod lesson;
mod path;
mod probe;
mod progress;
mod section;

pub use builtin::Builtin;
pub use collection::Content;
pub use exercise::{Budget, Exercise, Reason, WrongAnswer};
pub use gallery::GalleryKernel;
pub use glossary::Term;
pub use lesson::{Choice, Lesson, LessonStep, Sequel, Show};
pub use path::{Activity, Chapter, Motif, Place, Unit};
pub use probe::{Answer, CostEvidence, Evidence, Probe};
pub use progress::Progress;
pub use section::Mistake;
