//! The work-item that is running.

use ndrange_launch::{Ids, Part, WorkItem, linear, per_axis, unlinear};

/// The lanes of one of CUDA's warps.
pub const WARP_LANES: usize = 32;

#[derive(Clone, Copy)]
pub struct RunningItem<'a> {
    /// The enqueue that it belongs to.
    pub part: &'a Part,
    pub ids: WorkItem,
    pub global_id: Ids,
    /// Its index among all items of the launch.
    pub index: u32,
}

impl<'a> RunningItem<'a> {
    /// `group_size` may be less than the enqueue's local size, in a group at the edge.
    #[inline]
    pub fn new(part: &'a Part, group: Ids, group_size: Ids, local_index: u32) -> Self {
        let local = unlinear(local_index, group_size);
        let global = per_axis(|axis| group[axis] * part.local[axis] + local[axis]);
        let ids = WorkItem { global, local, group, local_index };
        Self { part, ids, global_id: part.global_id(&ids), index: part.first_index + linear(global, part.size) }
    }
}

/// The lanes whose bits are set in a warp's mask.
pub fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..WARP_LANES).filter(move |&lane| has_lane(mask, lane))
}

pub fn has_lane(mask: u32, lane: usize) -> bool {
    (mask >> lane) & 1 == 1
}
