//! Turns a request into a report: it compiles, guesses arguments, runs on the GPU or the simulator, and grades. It also
//! reads pasted text. Knows nothing of wgpu or the page.

mod arguments;
mod build;
mod calls;
mod comparison;
mod cuda_program;
mod data;
mod engine;
mod execution;
mod expecting;
mod export;
mod fill;
mod grading;
mod guessing;
mod host;
mod host_code;
mod host_program;
mod images;
mod lineup;
mod notes;
mod numbers;
mod paste;
mod preparation;
mod refusal;
mod resources;
mod sequence;
mod sequences;
mod short_link;
mod wgsl_page;

pub use build::WgslReader;
pub use calls::LocalEngine;
pub use data::read_data;
pub use engine::{Effort, Engine};
pub use host::{Budgets, Host, NoGpu};
pub use paste::{read as read_pasted, read_with as read_pasted_with};
pub use short_link::shorten;
