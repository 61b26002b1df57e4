//! Text for people, and the format of the data files.

mod comments;
mod fences;
mod fields;
mod file_names;
mod order;
mod tables;
mod terms;
mod typography;
mod words;

pub use comments::{comment_length, without_comments};
pub use fences::without_fences;
pub use fields::{Field, Fields, field, unindented};
pub use file_names::{file_stem, is_hidden, is_zip_name};
pub use order::{distinct, inserted, sort_by, sort_by_key};
pub use tables::looks_like_table;
pub use terms::{Terms, capitalised};
pub use typography::with_plain_signs;
pub use words::{
    AXIS_NAMES, counted, duration, grouped, joined, percent, point, printable, quoted, shape, significant, with_article,
};
