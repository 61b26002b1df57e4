//! Reads pasted host code, kernels, log lines and `clinfo` output as settings.

mod clinfo;
mod common;
mod host_arguments;
mod host_code;
mod host_file;
mod kernels;
mod logs;
mod text;

pub use host_arguments::{HostArgument, HostArguments, HostCall};
pub use host_code::HostLaunch;
pub use host_file::HostFile;
pub use kernels::{NUMBA_IS_NOT_TAKEN, is_numba};
pub use text::{read, read_with};
