//! Typed arguments and portable links. `tests/native/` holds launches against real drivers.

mod api_fixes;
mod arguments;
mod numbers;
mod portable;
mod specs;
mod survival;
