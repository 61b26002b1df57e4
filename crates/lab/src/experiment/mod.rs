//! The experiment, its link, and the verdict on its launch.

mod data;
mod entries;
mod examples;
mod kernel_text;
mod key;
mod language;
mod link;
mod portable;
mod problem;
mod reading;
mod sequence;
mod sequence_edits;
mod values;
mod verdict;
mod view;

pub use entries::{MAX_LAUNCHES, in_round, mentions_round, text_for};
pub use examples::{EXAMPLES, Example};
pub use kernel_text::{KernelText, read_headers};
pub use key::Key;
pub use language::Language;
pub use problem::{Code, Problem};
pub use reading::{Check, Echo, EngineChoice, Reading, Settings};
pub use sequence::Sequence;
pub use values::{Experiment, StepSetup, Suggestion};
pub use verdict::{Job, NotOnGpu, Status, Verdict, compute_instead};
pub use view::{Mode, View};
