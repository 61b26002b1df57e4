//! Tokens to a syntax tree. Parsing never fails: what cannot be read becomes a broken statement and an error.

mod attributes;
pub mod cuda;
mod declarations;
mod declarators;
mod expressions;
mod images;
mod keywords;
mod namespaces;
mod parser;
mod records;
mod recovery;
mod specifiers;
mod statements;
pub mod tree;
mod unit;

pub use cuda::parse_cuda;
pub use unit::parse;
