//! What a kernel costs: figures, verdicts, occupancy, waves, and its time beside others.

mod baseline;
mod figure;
mod hardware;
mod occupancy;
mod settings;
mod summary;
mod sweep;
mod timing;
mod verdict;
mod waves;

pub use baseline::{baseline_of, enlarged, pinned};
pub use figure::{Figure, short};
pub use hardware::{Hardware, choose_card, groups_on_a_unit, occupancy_in};
pub use occupancy::{CARDS, Card, Demand, Limit, Occupancy};
pub use settings::{card_of, cost_model, occupancy_of};
pub use summary::{Change, RATIOS, SummaryRow, TOTALS, changes};
pub use sweep::{Sweep, SweptSize, local_sizes};
pub use timing::{Entry, Goal, Role, Timing};
pub use verdict::{CostVerdict, Rating, verdicts};
pub use waves::{Group, MAX_UNITS, WaveModel};
