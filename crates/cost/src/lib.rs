//! What a kernel costs: figures, verdicts, occupancy, waves, and its time beside others.

mod figure;
mod hardware;
mod occupancy;
mod settings;
mod sweep;
mod timing;
mod verdict;
mod waves;

pub use figure::{Figure, SUMMARY, SummaryRow, short};
pub use hardware::{Hardware, groups_on_a_unit, occupancy_in};
pub use occupancy::{CARDS, Card, Demand, Limit, Occupancy};
pub use settings::{baseline_of, card_of, cost_model, enlarged, occupancy_of, pinned};
pub use sweep::{Sweep, SweptSize, local_sizes};
pub use timing::{Entry, Goal, Role, Timing};
pub use verdict::{CostVerdict, Rating, verdicts};
pub use waves::{Group, MAX_UNITS, WaveModel};
