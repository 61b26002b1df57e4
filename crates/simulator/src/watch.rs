//! The limits of a simulation, and what it looks out for.

use crate::inspector::Focus;

/// Loop turns, calls and barriers that one group may take, and that the whole launch may.
pub const MAX_GROUP_STEPS: u64 = 50_000_000;
pub const MAX_LAUNCH_STEPS: u64 = 2_000_000_000;
/// For the private and local variables of one group.
pub(super) const MAX_GROUP_BYTES: u64 = 256 << 20;

/// How a run is kept an eye on.
pub struct Watch<'a> {
    pub group_steps: u64,
    pub launch_steps: u64,
    /// Whether to look for races and for values that were never set. The other faults are always noticed.
    pub check: bool,
    pub focus: Option<Focus>,
    /// Told now and then how many items are done.
    pub progress: &'a dyn Fn(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("Stopped: the loops ran past this page's budget of steps. Does the one on line {line} ever end?")]
    OutOfSteps { line: u32 },
    #[error("One group's variables need more than this page's limit of 256 MiB.")]
    OutOfMemory,
}
