//! Lessons, exercises, the gallery, the glossary and stored runs, read from the files of `content/`.

mod collection;
mod exercise;
mod gallery;
mod glossary;
mod lesson;
mod probe;
mod progress;
mod section;

pub use collection::{Content, Place};
pub use exercise::{Exercise, Reason, WrongAnswer};
pub use gallery::GalleryKernel;
pub use glossary::Term;
pub use lesson::{Choice, Lesson, LessonStep, Show};
pub use probe::{Answer, Evidence, Probe};
pub use progress::Progress;
pub use section::Mistake;
