//! OpenCL launches: their sizes, rules and IDs. Knows nothing of the GPU or the page.

mod axes;
mod device;
mod driver;
mod expression;
mod fixes;
mod launch;
mod plan;
mod range;
mod rules;
mod size_error;
mod sizes;

pub use axes::{Sizes, per_axis, product};
pub use device::{Device, GroupLimits};
pub use driver::Driver;
pub use expression::{Amount, evaluate};
pub use fixes::{Fix, fixes, within_limits};
pub use launch::{Fit, Launch};
pub use plan::{Enqueue, Plan};
pub use range::{Ids, MAX_ITEMS, MAX_KERNEL_ITEMS, OutOfReach, Part, Range, WorkItem, linear, unlinear, volume};
pub use rules::{BrokenRule, ClError};
pub use size_error::SizeError;
pub use sizes::{SizeReading, axis_at, read_sizes, write_sizes};
