//! The page's one store, in parts. Views read its signals and call its methods.

mod address;
mod changes;
mod connection;
mod costs;
mod course;
mod data;
mod inspector;
mod kernel_run;
mod lab;
mod ledger;
mod model;
mod navigation;
mod outcome;
mod player;
mod readings;
mod runner;
mod shelf;
mod slot;
mod spelling;
mod stopwatch;
mod store;
mod studies;
mod suiting;
mod worker;

pub use connection::Trouble;
pub use course::Course;
pub use data::{Target, is_data};
pub use inspector::Found;
pub use lab::Lab;
pub use outcome::{Outcome, Shared};
pub use shelf::{Saving, stored_kernels};
pub use slot::Slot;
pub use store::{Dialog, Store, store};
