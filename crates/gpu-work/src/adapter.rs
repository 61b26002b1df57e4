//! An adapter's limits, and the ways in which it can fail.

use ndrange_launch::GroupLimits;
use ndrange_trace::{MAX_GROUP_ITEMS, MAX_GROUPS_PER_AXIS};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct AdapterLimits {
    pub group: GroupLimits,
    pub groups_per_axis: u64,
    pub local_memory_bytes: u64,
    pub storage_buffers: u64,
    pub binding_bytes: u64,
    pub buffer_bytes: u64,
    /// Whether shaders can use subgroups, and each has 32 lanes.
    pub has_warps: bool,
}

impl AdapterLimits {
    pub fn webgpu_default() -> Self {
        Self {
            group: GroupLimits::WEBGPU_DEFAULT,
            groups_per_axis: MAX_GROUPS_PER_AXIS.into(),
            local_memory_bytes: 16 << 10,
            storage_buffers: 8,
            binding_bytes: 128 << 20,
            buffer_bytes: 256 << 20,
            has_warps: false,
        }
    }

    /// Whether the recorder can be dispatched with groups of this shape.
    pub fn can_record(&self, group: [u64; 3]) -> bool {
        let items = self.group.items.min(MAX_GROUP_ITEMS.into());
        GroupLimits { items, ..self.group }.allow(group)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Deserialize, Serialize)]
pub enum GpuError {
    #[error("There is no GPU adapter.")]
    NoAdapter,
    #[error("The adapter refused a device: {0}")]
    NoDevice(String),
    #[error("The GPU device was lost.")]
    Lost,
    #[error("The GPU refused the work: {0}")]
    Refused(String),
    /// It names one way of doing a timed experiment. That never crosses to a worker, so the name is not serialised.
    #[error("“{0}” did not give the same output as the other ways, so nothing was timed.")]
    WrongOutput(#[serde(skip)] &'static str),
    #[error("The run was stopped.")]
    Stopped,
}
