//! What the visitor chose: its keys, its link, and the verdict on its launch.

mod argument_memory;
mod colouring;
mod data;
mod data_file;
mod entries;
mod examples;
mod kernel_text;
mod key;
mod language;
mod link;
mod numbers;
mod packing;
mod parameter;
mod portable;
mod problem;
mod reading;
mod sequence;
mod sequence_edits;
mod spec;
mod spec_json;
mod spec_words;
mod values;
mod verdict;
mod view;

pub use argument_memory::{ArgumentMemory, numbers_of, set_member};
pub use colouring::Colouring;
pub use data_file::{
    DataFile, DataShape, FileContents, MAX_DATA_ELEMENTS, PixelLayout, SAMPLE_SIZE, SAMPLES, TOO_MUCH_DATA,
};
pub use entries::{MAX_LAUNCHES, in_round, mentions_round, text_for};
pub use examples::{EXAMPLES, Example};
pub use kernel_text::{KernelText, read_headers};
pub use key::Key;
pub use language::Language;
pub use numbers::{Numbers, number_text, read_numbers, write_numbers};
pub use packing::{pack_text, unpack_text};
pub use parameter::{Parameter, ParameterKind};
pub use problem::{Code, Problem};
pub use reading::{Check, Echo, EngineChoice, Reading, Settings};
pub use sequence::Sequence;
pub use spec::{FileSpec, Fill, Filling, ImageSpec, Spec};
pub use spec_words::describe;
pub use values::{Experiment, StepSetup, Suggestion};
pub use verdict::{Job, NotOnGpu, Status, Verdict, compute_instead};
pub use view::{Mode, View};
