//! Parses, checks and lowers in one pass, since C needs declarations before their uses anyway.

mod builders;
mod calls;
mod declarations;
mod expressions;
mod images;
mod initializers;
mod keywords;
mod literals;
mod memory_calls;
mod operators;
mod program;
mod specifiers;
mod state;
mod statements;
mod values;

pub use images::NO_IMAGES;
pub use program::parse;
