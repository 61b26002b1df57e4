//! The static rules of WGSL that browsers enforce and naga does not. `tests/data/wgsl-rules.txt` has cases of each.

mod aliases;
mod behaviours;
mod declarations;
mod dependencies;
mod grammar;
mod pointers;
mod tokens;
mod uniformity;

pub use aliases::check_aliases;
pub use behaviours::check_behaviours;
pub use declarations::{check_binding, check_constant_arguments, check_variables};
pub use grammar::{check_extensions, check_grammar};
pub use tokens::tokens;
pub use uniformity::check_uniformity;
