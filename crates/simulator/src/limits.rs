//! How far a simulation may go, and why it may end early.

use ndrange_source::{Headers, Line};

/// The limit for the private and local variables of one group.
pub const MAX_GROUP_BYTES: u64 = 256 << 20;

/// The steps that one group may take, and that the whole launch may. A step is a turn of a loop, a call or a barrier.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub group_steps: u64,
    pub launch_steps: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { group_steps: 50_000_000, launch_steps: 2_000_000_000 }
    }
}

/// Why a simulation ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    OutOfSteps { line: Line },
    OutOfMemory,
    Cancelled,
}

impl Halt {
    pub fn message(&self, headers: &Headers) -> String {
        match *self {
            Self::OutOfSteps { line } => format!(
                "Stopped: the loops ran past their budget of steps. Does the one on line {} ever end?",
                headers.name(line)
            ),
            Self::OutOfMemory => "One group's variables need more than NDRange Lab's limit of 256 MiB.".into(),
            Self::Cancelled => "The run was cancelled.".into(),
        }
    }
}
