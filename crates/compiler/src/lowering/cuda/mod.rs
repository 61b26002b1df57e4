//! What CUDA means by the forms that only it has.

mod calls;
mod classes;
mod conversions;
mod copies;
mod expressions;
mod host;
mod instances;
mod library;
mod maths;
mod overloads;
mod ranking;
mod references;
mod scopes;
mod templates;
mod unit;
mod variables;

pub use unit::lower_cuda;
