//! Says whether anything orders an earlier access before the present one.
//!
//! Time is counted in epochs, from 1. A new one starts with each group, and after each barrier.

use std::ops::Range;

use ndrange_compiler::ir::copy_flags;
use ndrange_compiler::types::Space;
use ndrange_findings::Unordered;

use super::shadow::{ASYNC_COPY, Stamp};
use crate::bytecode::Site;
use crate::item::{RunningItem, WARP_LANES, lanes_of};

/// The values of `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;

/// A field that is named after an event holds the first epoch since that event last happened.
pub struct Clock {
    enqueue_start: u32,
    group_start: u32,
    after_local_fence: u32,
    after_global_fence: u32,
    /// The barriers that an async copy is made of do not count.
    after_barrier: u32,
    after_wait_for_copies: u32,
    epoch: u32,
    /// It is `ASYNC_COPY` while an async copy runs, and otherwise 0.
    copy_bit: u32,
    warp: WarpOrder,
}

/// The epochs whose accesses to one kind of memory are not ordered before the present.
pub struct Window {
    /// The first epoch of this group that no fence separates from the present.
    unfenced: u32,
    /// The epochs of the groups that a GPU might run at the same time as this one, and that share this memory.
    other_groups: Range<u32>,
}

/// What `__syncwarp` has ordered in the warp that ran one last.
#[derive(Default)]
struct WarpOrder {
    /// The index of each lane's item.
    items: Vec<u32>,
    /// For two lanes, the first epoch after they last met.
    last_meetings: Vec<[u32; WARP_LANES]>,
}

impl WarpOrder {
    fn orders(&self, earlier: &Stamp, accessor: u32) -> bool {
        let lane_of = |accessor: u32| self.items.iter().position(|&item| item == accessor);
        let Some(lane) = lane_of(accessor) else { return false };
        let Some(earlier_lane) = lane_of(earlier.accessor) else { return false };
        earlier.epoch < self.last_meetings[lane][earlier_lane]
    }
}

impl Clock {
    pub fn new() -> Self {
        Self {
            enqueue_start: 1,
            group_start: 1,
            after_local_fence: 1,
            after_global_fence: 1,
            after_barrier: 1,
            after_wait_for_copies: 1,
            epoch: 0,
            copy_bit: 0,
            warp: WarpOrder::default(),
        }
    }

    pub fn start_enqueue(&mut self) {
        self.enqueue_start = self.epoch + 1;
    }

    pub fn start_group(&mut self) {
        self.pass_barrier(LOCAL_FENCE | GLOBAL_FENCE);
        self.group_start = self.epoch;
        self.after_wait_for_copies = self.epoch;
    }

    pub fn pass_barrier(&mut self, fences: u64) {
        self.epoch += 1;
        self.copy_bit = if fences == copy_flags::STARTS { ASYNC_COPY } else { 0 };
        match fences {
            copy_flags::STARTS | copy_flags::ENDS => {}
            copy_flags::IS_AWAITED => self.after_wait_for_copies = self.epoch,
            _ => self.after_barrier = self.epoch,
        }
        if fences & LOCAL_FENCE != 0 {
            self.after_local_fence = self.epoch;
        }
        if fences & GLOBAL_FENCE != 0 {
            self.after_global_fence = self.epoch;
        }
    }

    /// `mask` has a bit for each of the warp's `lanes` that takes part.
    pub fn pass_warp_barrier(&mut self, lanes: &[RunningItem], mask: u32) {
        self.epoch += 1;
        if self.warp.items.first() != Some(&lanes[0].index) {
            let items = lanes.iter().map(|lane| lane.index).collect();
            self.warp = WarpOrder { items, last_meetings: vec![[0; WARP_LANES]; WARP_LANES] };
        }
        for lane in lanes_of(mask) {
            for other in lanes_of(mask) {
                self.warp.last_meetings[lane][other] = self.epoch;
            }
        }
    }

    /// The stamp for an access that this work-item makes now.
    #[inline(always)]
    pub fn stamp(&self, item: u32, site: Site) -> Stamp {
        Stamp { epoch: self.epoch, accessor: item | self.copy_bit, site: site as u32 }
    }

    #[inline(always)]
    pub fn window(&self, space: Space) -> Window {
        if space == Space::Global {
            Window { unfenced: self.after_global_fence, other_groups: self.enqueue_start..self.group_start }
        } else {
            Window { unfenced: self.after_local_fence, other_groups: 0..0 }
        }
    }

    /// Whether no barrier, wait or end of an enqueue comes between the two accesses.
    #[inline(always)]
    pub fn is_unordered(&self, earlier: &Stamp, now: &Stamp, window: &Window) -> bool {
        // Only a wait ends an async copy, and a wait orders nothing else.
        let is_by_copy = earlier.accessor & ASYNC_COPY != 0;
        let first_unordered = if is_by_copy { self.after_wait_for_copies } else { window.unfenced };
        (earlier.epoch >= first_unordered && !self.warp.orders(earlier, now.accessor))
            || window.other_groups.contains(&earlier.epoch)
    }

    /// A work-item's own accesses happen in order, but two async copies that it started do not.
    #[inline(always)]
    pub fn is_by_another(&self, earlier: &Stamp, now: &Stamp) -> bool {
        earlier.accessor != now.accessor || (self.copy_bit != 0 && earlier.epoch != now.epoch)
    }

    /// Why nothing orders the two accesses.
    pub fn cause(&self, earlier: &Stamp, now: &Stamp) -> Unordered {
        if earlier.epoch < self.group_start {
            Unordered::DifferentGroups
        } else if (earlier.accessor | now.accessor) & ASYNC_COPY != 0 {
            Unordered::AsyncCopy
        } else if earlier.epoch < self.after_barrier {
            Unordered::NoFence
        } else {
            Unordered::NoBarrier
        }
    }
}
