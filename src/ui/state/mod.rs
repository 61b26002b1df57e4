//! The page's one store, in parts. Views read its signals and call its methods.

mod address;
mod changes;
mod connection;
mod costs;
mod course;
mod inspector;
mod kernel_run;
mod lab;
mod ledger;
mod model;
mod navigation;
mod outcome;
mod readings;
mod runner;
mod shelf;
mod spelling;
mod stopwatch;
mod store;
mod studies;
mod suiting;
mod worker;

pub use connection::Trouble;
pub use course::Course;
pub use inspector::Found;
pub use lab::Lab;
pub use outcome::{Outcome, Shared};
pub use shelf::{Saving, stored_kernels};
pub use store::{Dialog, Store, store};
