//! From the IR to the simulator's instructions. It starts in `kernel`.

mod expressions;
pub mod kernel;
mod meetings;
pub mod state;
mod statements;
mod variables;
