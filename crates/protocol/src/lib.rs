//! Requests, reports and all else that passes between the engine and those who use it.

mod asking;
mod buffer;
mod cost;
mod diagnosis;
mod drafting;
mod expectation;
mod grade;
pub mod json;
mod message;
mod new_file;
mod note;
mod pasted;
mod report;
mod request;
mod rubric;
mod runs;
mod sketch;
mod subject;
#[cfg(target_arch = "wasm32")]
mod wire;

pub use asking::Ask;
pub use buffer::{Buffer, buffers_of, element_of, leading, results_of, shared_buffers_of};
pub use cost::{Agreement, TimedKernels, Untimed};
pub use diagnosis::{Checked, Concern, Diagnosis, Met, Standing};
pub use drafting::{Doubt, Drafting};
pub use expectation::{Expectation, ExpectedBuffer, ExpectedParameter};
pub use grade::{Failure, Grade, first_failure};
pub use message::{Call, Message, Reply, ShortLink, ZippedFile};
pub use new_file::InputRank;
pub use note::{Inaccuracy, Note, NoteKind};
pub use pasted::{Pasted, PastedKind};
pub use report::{
    CheckResult, Contents, Origin, Report, SequenceReport, Shader, SharedBuffer, Unchecked, indices_after_swaps,
};
pub use request::{Given, KernelLaunch, Observers, Request, Source, read_specs};
pub use rubric::{Budget, Likeness, Reason, Rubric};
pub use runs::{Attempt, Finished, Runs, Task};
pub use sketch::{Label, Panel, Path, Sketch, StepSketches, Tone};
pub use subject::{Subject, SubjectKind};
#[cfg(target_arch = "wasm32")]
pub use wire::{from_js, to_js};
