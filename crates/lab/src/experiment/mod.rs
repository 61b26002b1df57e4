//! The experiment, its link, and the verdict on its launch.

mod examples;
mod kernel_text;
mod key;
mod language;
mod link;
mod portable;
mod problem;
mod reading;
mod values;
mod verdict;
mod view;

pub use examples::{EXAMPLES, Example};
pub use kernel_text::KernelText;
pub use key::Key;
pub use language::Language;
pub use problem::{Code, Problem};
pub use reading::{Check, Echo, EngineChoice, Reading, Settings};
pub use values::{Experiment, StepSetup, Suggestion};
pub use verdict::{Job, NotOnGpu, Status, Verdict, compute_instead};
pub use view::{Mode, View};
