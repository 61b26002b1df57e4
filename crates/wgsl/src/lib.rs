//! WGSL to the IR. naga parses and validates it. This is a crate of its own, so that only those who write WGSL
//! download it.

mod access;
mod atomics;
mod bits;
mod body;
mod compile;
mod constants;
mod expressions;
mod functions;
mod holes;
mod limits;
mod lines;
mod maths;
mod matrices;
mod messages;
mod module;
mod resources;
mod rules;
mod statements;
mod term;
mod textures;
mod types;

pub use compile::compile;
