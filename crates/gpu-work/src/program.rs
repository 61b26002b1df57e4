//! A visitor's kernel as work for the GPU.

use ndrange_values::Bytes;
use serde::{Deserialize, Serialize};

use crate::adapter::GpuError;

/// The groups of a launch that have one shape. A group's number is its workgroup's x plus the `u32` at binding 0.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Piece {
    pub wgsl: String,
    pub groups: u32,
    pub group_items: u32,
}

/// What a shader does in a roundabout way, because WGSL or the adapter lacks it. A time then includes that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Emulated {
    Doubles,
    LongIntegers,
    Printing,
    Warps,
    SkippedBarriers,
    LargeGroups,
}

impl Emulated {
    pub fn words(self) -> &'static str {
        match self {
            Self::Doubles => "doubles in software",
            Self::LongIntegers => "64-bit integers as pairs of words",
            Self::Printing => "printf through a buffer",
            Self::Warps => "warps through workgroup memory",
            Self::SkippedBarriers => "barriers that every item is brought to",
            Self::LargeGroups => "groups that are split to fit this GPU",
        }
    }
}

/// A storage buffer. Its length is a multiple of 4, and not 0.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Binding {
    pub bytes: Bytes,
    pub writable: bool,
}

/// One launch of a kernel.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GpuProgram {
    /// They run in order.
    pub pieces: Vec<Piece>,
    /// From binding 1 on. The first is the kernel's report of faults, whose first word is set when the kernel gives up.
    pub bindings: Vec<Binding>,
    /// Whether a work-item may take long, so that the launch must be fed to the GPU a little at a time.
    pub may_be_slow: bool,
}

/// What became of a program. It was only lent its buffers, so they come back however it ended.
#[derive(Debug, Deserialize, Serialize)]
pub struct GpuRun {
    pub bindings: Vec<Binding>,
    /// Each binding's bytes afterwards, or none if it is read-only.
    pub outputs: Result<Vec<Bytes>, GpuError>,
}

/// A kernel that is to be timed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TimedKernel {
    pub bindings: Vec<Binding>,
    /// The bindings that it both reads and writes, which must be put back before each launch.
    pub restored: Vec<usize>,
    /// The ways to launch it. One that leaves other bytes than the first does is not timed.
    pub variants: Vec<Vec<Piece>>,
}

/// So many values may change from round to round without calling for another shader. They follow the `u32` at
/// binding 0.
pub const ROUND_VALUES: usize = 3;

/// Launches that run in order, over buffers that stay on the GPU.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct GpuSequence {
    /// Only those that are writable are read back.
    pub buffers: Vec<Binding>,
    pub calls: Vec<GpuCall>,
    /// For each launch in turn, the index of its call, and the values of its round.
    pub launches: Vec<(usize, [u32; ROUND_VALUES])>,
    pub may_be_slow: bool,
}

/// A program whose bindings are buffers of a sequence.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GpuCall {
    pub pieces: Vec<Piece>,
    /// For each binding, its buffer and whether this call may write to it.
    pub bindings: Vec<(usize, bool)>,
}
