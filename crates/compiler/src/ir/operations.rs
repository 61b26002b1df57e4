//! The operations that only a GPU has: IDs, atomics, warps, images and async copies.

use serde::{Deserialize, Serialize};

use crate::arithmetic::Binary;
use crate::types::Scalar;

/// What a work-item can ask about itself and its launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum WorkItemQuery {
    WorkDim,
    GlobalSize,
    GlobalId,
    LocalSize,
    EnqueuedLocalSize,
    LocalId,
    GroupCount,
    GroupId,
    GlobalOffset,
    GlobalLinearId,
    LocalLinearId,
}

impl WorkItemQuery {
    pub const ALL: [Self; 11] = [
        Self::WorkDim,
        Self::GlobalSize,
        Self::GlobalId,
        Self::LocalSize,
        Self::EnqueuedLocalSize,
        Self::LocalId,
        Self::GroupCount,
        Self::GroupId,
        Self::GlobalOffset,
        Self::GlobalLinearId,
        Self::LocalLinearId,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|query| query.name() == name)
    }

    pub fn name(self) -> &'static str {
        let (name, _) = self.function();
        name
    }

    /// Its name, and whether it takes an axis.
    pub fn function(self) -> (&'static str, bool) {
        match self {
            Self::WorkDim => ("get_work_dim", false),
            Self::GlobalSize => ("get_global_size", true),
            Self::GlobalId => ("get_global_id", true),
            Self::LocalSize => ("get_local_size", true),
            Self::EnqueuedLocalSize => ("get_enqueued_local_size", true),
            Self::LocalId => ("get_local_id", true),
            Self::GroupCount => ("get_num_groups", true),
            Self::GroupId => ("get_group_id", true),
            Self::GlobalOffset => ("get_global_offset", true),
            Self::GlobalLinearId => ("get_global_linear_id", false),
            Self::LocalLinearId => ("get_local_linear_id", false),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Atomic {
    Combine(Binary),
    Min,
    Max,
    Exchange,
    CompareExchange,
    /// CUDA's `atomicInc` and `atomicDec`, which count in a circle from 0 to their operand.
    IncrementTo,
    DecrementFrom,
}

/// What the lanes of a warp do together. A shuffle's selector names the lane that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum WarpOperation {
    Synchronize,
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    /// Gives a bit for each lane whose value is not 0.
    Ballot,
    /// Gives a bit for each lane that has the same value as this one.
    Match,
    /// Gives a bit for each lane that is here too, whatever the mask.
    ActiveMask,
}

/// A texel is four floats, ints or uints, and its coordinates are two ints, or two floats for a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum ImageOperation {
    /// Gives the width and the height as two ints.
    Size,
    /// Takes a sampler and coordinates, and gives a texel of this type.
    Read(Scalar),
    /// Takes coordinates and a texel of this type.
    Write(Scalar),
}

/// The flags of a barrier, as `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
pub const LOCAL_FENCE: u64 = 1;
pub const GLOBAL_FENCE: u64 = 2;

/// An async copy is three barriers around its accesses, with these flags, which fence no memory.
pub mod copy_flags {
    pub const STARTS: u64 = 1 << 28;
    pub const ENDS: u64 = 1 << 29;
    pub const IS_AWAITED: u64 = 1 << 30;
}

/// Which memory a fence orders, and whether other groups see that order.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Fence {
    pub local_memory: bool,
    pub global_memory: bool,
    pub other_groups: bool,
}
