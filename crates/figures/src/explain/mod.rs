//! A launch in words, tables and code. Knows nothing of the page.

pub mod code;
pub mod item;
pub mod limits;
mod phrase;
pub mod summary;

pub use phrase::{Concept, Phrase};
