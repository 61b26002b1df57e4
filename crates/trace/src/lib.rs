//! The IDs of every work-item of a launch, recorded or computed.

mod dispatches;
mod packing;
mod recording;
mod trace;

pub use dispatches::{BATCH_ITEMS, MAX_GROUPS_PER_AXIS, batches, dispatches};
pub use packing::{Field, Lane, MAX_GROUP_ITEMS, Packing, Record};
pub use recording::{Dispatch, Recording, Subgroups};
pub use trace::{Item, MODELLED_SUBGROUP_WIDTH, Provenance, Trace};
