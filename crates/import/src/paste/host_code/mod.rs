//! Reads host code as a program: tokens, macros, a syntax tree, and a run that knows which values it cannot know.

mod calls;
mod evaluation;
mod expressions;
mod interpreter;
mod launch_builder;
mod launches;
mod lexer;
mod library;
mod macros;
mod operators;
mod parser;
mod program;
mod scopes;
mod statements;
mod syntax;
mod value;

pub use lexer::{HostLanguage, text_of, tokens};
pub use program::launches;
