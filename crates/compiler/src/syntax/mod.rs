//! Tokens to a syntax tree. Parsing never fails: what cannot be read becomes a broken statement and an error.

mod declarations;
mod expressions;
mod images;
mod keywords;
mod parser;
mod recovery;
mod specifiers;
mod statements;
pub mod tree;
mod unit;

pub use images::NO_IMAGES;
pub use unit::parse;
