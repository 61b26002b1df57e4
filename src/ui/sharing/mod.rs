//! The ways in and out: links, files, pasted text and scripts.

mod backup;
mod dropped_data;
mod exports;
mod files;
mod open;
mod picture;
mod script;
mod script_result;
mod share;

pub use exports::{Export, ExportButtons};
pub use files::open_files;
pub use open::OpenDialog;
pub use script::expose_to_scripts;
pub use share::ShareDialog;
