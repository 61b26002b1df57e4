//! Writes an experiment as a program that runs without this page: C for OpenCL, a `.cu` file, or a page for WebGPU.

mod c_data;
mod c_rounds;
mod cuda;
mod description;
mod error;
mod id_recorder;
mod opencl;
mod template;
mod wgsl_page;

pub use c_data::rule_for;
pub use cuda::cuda_program;
pub use description::{BindingKind, HostBuffer, HostLaunch, HostParameter, HostProgram, LaunchForm, ResourceBinding};
pub use error::ExportError;
pub use id_recorder::IdRecorder;
pub use opencl::{OpenClSettings, opencl_program};
pub use wgsl_page::{MAX_PAGE_BUFFER_BYTES, wgsl_page};
