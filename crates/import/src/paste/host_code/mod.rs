//! Reads host code as a program: tokens, macros, a syntax tree, and a run that knows which values it cannot know.

mod answers;
mod arrays;
mod assignments;
mod buffers;
mod call;
mod declarations;
mod dispatches;
mod evaluation;
mod expressions;
mod functions;
mod indentation;
mod interpreter;
mod kernel_arguments;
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
mod templates;
mod value;

pub use language::HostLanguage;
pub use launches::{HostLaunch, HostLaunches};
pub use lexer::{language_of, text_of, tokens};
pub use program::launches;
