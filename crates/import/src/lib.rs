//! Reads what a visitor brings: pasted text, zips, and files of pictures and numbers.

pub mod data;
mod paste;
mod zip;

pub use paste::{
    HostArgument, HostArguments, HostCall, HostFile, HostLaunch, NUMBA_IS_NOT_TAKEN, is_numba, read as read_pasted,
    read_with as read_pasted_with,
};
pub use zip::unzipped;
