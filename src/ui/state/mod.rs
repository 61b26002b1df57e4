//! The page's one store, in parts. Views read its signals and call its methods.

mod address;
mod changes;
mod connection;
mod costs;
mod courses;
mod data;
mod inspector;
mod kernel_run;
mod lab;
mod learner;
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
pub use courses::{Absence, COURSE_TOO_LONG};
pub use data::{Target, is_data};
pub use inspector::Found;
pub use lab::Lab;
pub use learner::Screen;
pub use outcome::{Outcome, Shared};
pub use shelf::{Saving, new_id, stored_kernels};
pub use slot::Slot;
pub use store::{Dialog, Store, store};
