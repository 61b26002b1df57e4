//! Reads host code as a program: tokens, macros, a syntax tree, and a run that knows which values it cannot know.

mod answers;
mod assignments;
mod call;
mod declarations;
mod dispatches;
mod evaluation;
mod expressions;
mod functions;
mod indentation;
mod interpreter;
mod language;
mod launch_builder;
mod launch_calls;
mod launches;
mod lexer;
mod library;
mod loops;
mod macros;
mod operators;
mod parser;
mod program;
mod scopes;
mod statements;
mod strings;
mod syntax;
mod value;

pub use language::HostLanguage;
pub use lexer::{language_of, text_of, tokens};
pub use program::launches;
