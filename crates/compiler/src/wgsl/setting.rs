//! What a shader is made for, and why it may not be possible.

use ndrange_launch::Range;
use ndrange_values::Argument;

use crate::ir::{Function, Handle};

/// For each work-item. `budget.rs` says what a step is.
pub const STEP_BUDGET: u32 = 1 << 24;

/// Why a valid kernel cannot run on the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub line: u32,
    /// A sentence without its full stop.
    pub reason: String,
}

pub(super) type Result<T> = std::result::Result<T, Obstacle>;

pub(super) fn obstacle<T>(line: u32, reason: impl Into<String>) -> Result<T> {
    Err(Obstacle { line, reason: reason.into() })
}

/// What the adapter offers.
#[derive(Clone, Copy)]
pub struct MemoryLimits {
    pub storage_buffers: u64,
    pub buffer_bytes: u64,
    pub local_bytes: u64,
}

pub struct Setting<'a> {
    pub kernel: Handle<Function>,
    pub range: &'a Range,
    pub arguments: &'a [Argument],
    pub limits: MemoryLimits,
    pub step_budget: u32,
    /// Without its tests of indices and of the budget, a shader is only for a run that is known to need neither.
    pub is_guarded: bool,
    /// The places of the 32-bit values that change from round to round. The shader reads them at binding 0.
    pub round_values: &'a [usize],
}
