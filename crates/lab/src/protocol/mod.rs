//! All that passes between the engine and those who use it. It is defined here, and only here.

mod argument;
mod asking;
mod cost;
mod data;
mod grade;
mod message;
mod note;
mod pasted;
mod report;
mod request;
#[cfg(target_arch = "wasm32")]
mod wire;

pub use crate::experiment::Language;
pub use argument::{ImageSpec, Parameter, ParameterKind, Spec};
pub use asking::Ask;
pub use cost::{Agreement, Lineup, Untimed};
pub use data::{
    DataFile, DataShape, FileContents, MAX_DATA_ELEMENTS, PixelLayout, SAMPLE_SIZE, SAMPLES, TOO_MUCH_DATA,
};
pub use grade::{Failure, Grade, first_failure};
pub use message::{Call, Message, Reply, ShortLink};
pub use note::{Note, NoteCode};
pub use pasted::Pasted;
pub use report::{Contents, Origin, Report, SequenceReport, Shader, SharedBuffer, Unchecked, places_after};
pub use request::{Given, KernelLaunch, Observers, Request, Source, read_specs};
#[cfg(target_arch = "wasm32")]
pub use wire::{pack, unpack};
