//! The syntax tree to the IR: looks names up, checks types, and warns.

mod assignments;
mod builtin_calls;
mod calls;
mod conditionals;
mod conversions;
mod cuda;
mod declarations;
mod enumerations;
mod expressions;
mod formulas;
mod functions;
mod group_copies;
mod identities;
mod images;
mod initializers;
mod literals;
mod memory_calls;
mod operators;
mod printing;
mod program;
mod specifiers;
mod state;
mod statements;
mod suffixes;
mod symbols;
mod values;
mod vector_access;
mod warnings;

pub use cuda::lower_cuda;
pub use program::lower;
