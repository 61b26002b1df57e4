//! What CUDA means by the forms that only it has.

mod calls;
mod classes;
mod expressions;
mod instances;
mod library;
mod overloads;
mod scopes;
mod templates;
mod unit;
mod variables;

pub use unit::lower_cuda;
