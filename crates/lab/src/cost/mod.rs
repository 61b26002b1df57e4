//! What a kernel costs, as the page explains it: figures, verdicts, occupancy, and its time beside others.

mod figure;
mod occupancy;
mod settings;
mod sweep;
mod timing;
mod verdict;

pub use figure::{Figure, SUMMARY, SummaryRow, short};
pub use occupancy::{CARDS, Card, Demand, Limit, Occupancy};
pub use settings::{baseline_of, card_of, cost_model, enlarged, occupancy_of, pinned};
pub use sweep::{Sweep, SweptSize, local_sizes};
pub use timing::{Entry, Goal, Role, Timing};
pub use verdict::{CostVerdict, Rating, verdicts};
