//! All that passes between the engine and those who use it. It is defined here, and only here.

mod argument;
mod cost;
mod grade;
mod message;
mod note;
mod pasted;
mod report;
mod request;
#[cfg(target_arch = "wasm32")]
mod wire;

pub use crate::experiment::Language;
pub use argument::{Parameter, ParameterKind, Spec};
pub use cost::{Agreement, Lineup, Untimed};
pub use grade::{Failure, Grade};
pub use message::{Call, Message, Reply, ShortLink};
pub use note::{Note, NoteCode};
pub use pasted::Pasted;
pub use report::{Report, Shader, Unchecked};
pub use request::{Given, KernelLaunch, Observers, Request, Source};
#[cfg(target_arch = "wasm32")]
pub use wire::{pack, unpack};
