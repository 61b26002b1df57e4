//! Lessons, read from `lessons/*.txt`; `docs/lessons.md` has the format. Knows nothing of the GPU or the page.

mod glossary;
mod lesson;
mod probe;
mod progress;

pub use glossary::{Term, glossary};
pub use lesson::{Choice, EXERCISE_FILES, LESSONS, Lesson, Place, Show, Step};
pub use probe::{Answer, Evidence, answer};
pub use progress::Progress;
