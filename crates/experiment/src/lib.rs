//! What the visitor chose: its keys, its link, and the verdict on its launch.

mod api_fixes;
mod api_rules;
mod argument_memory;
mod colouring;
mod data_file;
mod echo;
mod entries;
mod examples;
mod following;
mod json_file;
mod kept_files;
mod kernel_data;
mod kernel_text;
mod key;
mod language;
mod link;
mod members;
mod numbers;
mod packing;
mod parameter;
mod portable;
mod problem;
mod reader;
mod reading;
mod round;
mod sequence;
mod sequence_edits;
mod settings;
mod shown_buffers;
mod spec;
mod spec_json;
mod spec_words;
mod values;
mod verdict;
mod view;

pub use api_rules::{groups_of, most_groups};
pub use argument_memory::ArgumentMemory;
pub use colouring::Colouring;
pub use data_file::{
    DataFile, DataRead, DataShape, FileContents, FileMessage, MAX_DATA_ELEMENTS, PixelLayout, ReadChoice,
    SAMPLE_PICTURES, SAMPLE_SIZE, has_too_many_pixels, shrunk_size,
};
pub use echo::Echo;
pub use entries::{MAX_LAUNCHES, text_for};
pub use examples::{EXAMPLES, Example};
pub use following::Guards;
pub use json_file::{EXPERIMENT_FORMAT, experiment_file, experiment_in, file_text, json_in};
pub use kernel_data::{HeldFile, KernelData, Usage};
pub use kernel_text::{KernelText, read_headers};
pub use key::Key;
pub use language::Language;
pub use members::{numbers_of, set_member};
pub use numbers::{Numbers, number_text, read_numbers, write_numbers};
pub use packing::{pack_text, unpack_text};
pub use parameter::{Parameter, ParameterKind};
pub use problem::{Code, Problem};
pub use reading::Reading;
pub use round::{in_round, mentions_round};
pub use sequence::Sequence;
pub use settings::{Check, EngineChoice, Settings};
pub use spec::{FileSpec, Fill, Filling, ImageSpec, Spec};
pub use spec_words::describe;
pub use values::{Experiment, StepSetup, Suggestion};
pub use verdict::{Job, NotOnGpu, Status, Verdict, compute_instead};
pub use view::{Mode, View};
