//! Says in words how each access and each branch of a kernel fares, and what usually helps.

mod bank_conflicts;
mod coalescing;
mod rating;
mod sites;

pub use rating::Rating;
pub use sites::{CostVerdict, verdicts};
