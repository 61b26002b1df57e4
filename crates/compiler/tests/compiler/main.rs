//! The compiler on its own. `tests/native/` holds it to PoCL and to a GPU.

mod recovery;
mod snapshots;
mod validator;
