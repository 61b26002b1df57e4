//! The experiment, its link, and what it asks of an engine. Knows nothing of the page.

mod examples;
mod link;
mod reading;
mod settings;
mod verdict;

pub use examples::{EXAMPLES, Example};
pub use reading::{Check, Echo, Engine, Reading, Settings};
pub use settings::{Experiment, Key, Problem, Suggestion};
pub use verdict::{Job, NotOnGpu, Status, Verdict, compute_instead};
