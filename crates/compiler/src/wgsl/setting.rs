//! What a shader is made for, and why it may not be possible.

use ndrange_launch::{GroupLimits, Range};
use ndrange_source::{Headers, Line};
use ndrange_values::Argument;

use crate::ir::{Function, Handle};

/// The steps that each work-item may take. `budget.rs` says what a step is.
pub const STEP_BUDGET: u32 = 1 << 24;

/// Why a valid kernel cannot run on the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub line: Line,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The kernel uses something that WGSL lacks, which a sentence without its full stop names.
    Lacking(String),
    /// The line is a barrier's, and WGSL cannot prove that a whole group takes the same way at `branch`.
    NotUniform { branch: Line, depends_on: Varying },
}

/// Something that may differ between the work-items of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varying {
    WorkItemId,
    WritableMemory,
}

impl Obstacle {
    pub(super) fn lacking(line: Line, sentence: impl Into<String>) -> Self {
        Self { line, cause: Cause::Lacking(sentence.into()) }
    }

    pub fn message(&self, headers: &Headers) -> String {
        match self.cause {
            Cause::Lacking(ref sentence) => format!("{sentence}."),
            Cause::NotUniform { branch, depends_on } => {
                let branch = headers.name(branch);
                let varying = match depends_on {
                    Varying::WorkItemId => "the work-item's own ID",
                    Varying::WritableMemory => "memory that the kernel may change",
                };
                format!(
                    "WGSL cannot prove that a whole group reaches this barrier, as line {branch} depends on {varying}."
                )
            }
        }
    }
}

pub(super) type Result<T> = std::result::Result<T, Obstacle>;

pub(super) fn obstacle<T>(line: Line, reason: impl Into<String>) -> Result<T> {
    Err(Obstacle::lacking(line, reason))
}

/// How the work-items of a group get to its barriers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Barriers {
    /// WGSL must then be able to prove that all of them do.
    AsWritten,
    /// Those that return or take another branch come along, asleep.
    ReachedByAll,
}

/// What the adapter offers.
#[derive(Clone, Copy)]
pub struct DeviceLimits {
    pub group: GroupLimits,
    /// Whether every subgroup has 32 lanes.
    pub has_warps: bool,
    pub storage_buffers: u64,
    pub buffer_bytes: u64,
    pub local_bytes: u64,
}

/// The launch, the arguments and the adapter that a shader is made for.
pub struct Setting<'a> {
    pub kernel: Handle<Function>,
    pub range: &'a Range,
    pub arguments: &'a [Argument],
    pub limits: DeviceLimits,
    pub step_budget: u32,
    /// Without its tests of indices and of the budget, a shader is only for a run that is known to need neither.
    pub is_guarded: bool,
    /// The indices of the 32-bit arguments that change from round to round. The shader reads them at binding 0.
    pub round_values: &'a [usize],
}
