//! What a run shows, as plain data: its bugs, a close look at one work-item, and its counts of cost.

mod finding;
mod inspection;
mod journal;
mod profile;
mod run;
mod wording;

pub use finding::{Category, Doubt, Fault, Finding, Race, RaceAccess, Sink, Unordered, UnsetSource, Verb, Warning};
pub use inspection::{Flow, Focus, Inspection, LaneRow, List, Moment, Phase, Region, Spot, Stop, Visit};
pub use journal::{Entry, ItemEvent, Journal, JournalItem};
pub use profile::{BANK_BYTES, BANKS, CostModel, CostSite, Counter, Counters, Profile, SiteAccess};
pub use run::KernelRun;
