//! The typed IR. Expressions are pure and every conversion is explicit; side effects are statements.
//!
//! Statements run in order. Each evaluates its expressions before it has its own effect, so the order among those
//! expressions decides only which fault is reported first. `validate` holds the rules that a program must keep.

mod constants;
mod operations;
mod program;
mod walk;

pub use constants::constant_bytes;
pub use operations::{
    Atomic, Fence, GLOBAL_FENCE, ImageOperation, LOCAL_FENCE, WarpOperation, WorkItemQuery, copy_flags,
};
pub use program::{
    Action, Block, Expression, Function, Implicit, Label, Mishap, Node, Place, Program, Statement, Variable,
};
pub use walk::{each_statement_mut, statements_within, with_descendants};

pub use crate::arena::{Arena, Handle};
