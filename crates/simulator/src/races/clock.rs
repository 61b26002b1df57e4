//! Says whether anything orders an earlier access before the present one.
//!
//! Time is counted in epochs, from 1. A new one starts with each group, and after each barrier or fence.

use ndrange_compiler::ir::{Fence, GLOBAL_FENCE, LOCAL_FENCE, copy_flags};
use ndrange_compiler::types::Space;
use ndrange_findings::Unordered;

use super::shadow::{ASYNC_COPY, Stamp};
use super::signals::{Question, Signals, Word};
use crate::bytecode::Site;
use crate::lanes::{Mask, WARP_LANES};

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
    pub has_copied: bool,
    /// The accessor of the running group's first work-item.
    first_accessor: u32,
    /// By local index, and by another lane of that item's warp: the first epoch after the two last met at `__syncwarp`.
    last_meetings: Vec<[u32; WARP_LANES]>,
    /// `None` for a kernel that has no fence.
    pub signals: Option<Signals>,
}

/// The epochs whose accesses to one kind of memory are not ordered before the present.
pub struct Window {
    /// The first epoch of this group that no fence separates from the present.
    unfenced: u32,
    /// The first epoch of the groups that a GPU might run at the same time as this one, and that share this memory.
    other_groups: u32,
    /// Nothing before this epoch can race.
    pub start: u32,
    is_local: bool,
}

impl Clock {
    pub fn new(signals: Option<Signals>) -> Self {
        Self {
            enqueue_start: 1,
            group_start: 1,
            after_local_fence: 1,
            after_global_fence: 1,
            after_barrier: 1,
            after_wait_for_copies: 1,
            epoch: 0,
            copy_bit: 0,
            has_copied: false,
            first_accessor: 0,
            last_meetings: Vec::new(),
            signals,
        }
    }

    pub fn start_enqueue(&mut self) {
        self.enqueue_start = self.epoch + 1;
    }

    pub fn start_group(&mut self, first_accessor: u32) {
        self.first_accessor = first_accessor;
        // The start of a group is as a barrier, but one that shares nothing.
        let signals = self.signals.take();
        self.pass_barrier(LOCAL_FENCE | GLOBAL_FENCE);
        self.signals = signals;
        self.group_start = self.epoch;
        self.after_wait_for_copies = self.epoch;
        if let Some(signals) = &mut self.signals {
            signals.start_group(first_accessor);
        }
    }

    pub fn pass_barrier(&mut self, fences: u64) {
        self.epoch += 1;
        self.copy_bit = if fences == copy_flags::STARTS { ASYNC_COPY } else { 0 };
        self.has_copied |= fences == copy_flags::STARTS;
        match fences {
            copy_flags::STARTS | copy_flags::ENDS => {}
            copy_flags::IS_AWAITED => self.after_wait_for_copies = self.epoch,
            _ => self.after_barrier = self.epoch,
        }
        if let Some(signals) = &mut self.signals
            && self.after_barrier == self.epoch
        {
            signals.pass_barrier(self.epoch);
        }
        if fences & LOCAL_FENCE != 0 {
            self.after_local_fence = self.epoch;
        }
        if fences & GLOBAL_FENCE != 0 {
            self.after_global_fence = self.epoch;
        }
    }

    /// `mask` has a bit for each lane that takes part, in the warp whose lane 0 has the local index `first_item`.
    pub fn pass_warp_barrier(&mut self, first_item: u32, mask: u32) {
        self.epoch += 1;
        if let Some(signals) = &mut self.signals {
            signals.pass_warp_barrier(first_item, Mask::of_warp(0, mask), self.epoch);
        }
        let end = first_item as usize + WARP_LANES;
        if self.last_meetings.len() < end {
            self.last_meetings.resize(end, [0; WARP_LANES]);
        }
        for lane in Mask::of_warp(0, mask) {
            for (other, met) in self.last_meetings[first_item as usize + lane].iter_mut().enumerate() {
                *met = if (mask >> other) & 1 == 1 { self.epoch } else { *met };
            }
        }
    }

    /// `first_item` is the local index of lane 0.
    pub fn pass_fence(&mut self, first_item: u32, lanes: Mask, fence: Fence) {
        let Some(signals) = &mut self.signals else { return };
        self.epoch += 1;
        for lane in lanes {
            signals.pass_fence(first_item + lane as u32, fence, self.epoch);
        }
    }

    pub fn pass_atomic(&mut self, item: u32, word: Word, acquires: bool) {
        let Some(signals) = &mut self.signals else { return };
        self.epoch += 1;
        signals.pass_atomic(item, word, acquires, self.epoch);
    }

    /// The word at this offset of an object.
    pub fn word(&self, object: usize, space: Space, offset: u32) -> Word {
        Word { object, offset, group: (space == Space::Local).then_some(self.first_accessor) }
    }

    /// The stamp for an access that the work-item with this local index makes now.
    #[inline(always)]
    pub fn stamp(&self, item: u32, site: Site) -> Stamp {
        Stamp { epoch: self.epoch, accessor: (self.first_accessor + item) | self.copy_bit, site: site as u32 }
    }

    #[inline(always)]
    pub fn window(&self, space: Space) -> Window {
        if space == Space::Global {
            return Window {
                unfenced: self.after_global_fence,
                other_groups: self.enqueue_start,
                start: self.enqueue_start,
                is_local: false,
            };
        }
        let unfenced = self.after_local_fence;
        let start = if self.has_copied { unfenced.min(self.after_wait_for_copies) } else { unfenced };
        Window { unfenced, other_groups: self.group_start, start, is_local: true }
    }

    /// Whether nothing orders the two accesses. `atomic_on` is the word of the earlier one, if that is an atomic.
    #[inline(always)]
    pub fn is_unordered(
        &self,
        earlier: &Stamp,
        atomic_on: impl Fn() -> Option<Word>,
        now: &Stamp,
        window: &Window,
    ) -> bool {
        let question = || Question { earlier, atomic_on: atomic_on(), is_in_local_memory: window.is_local, now };
        self.has_no_barrier_between(earlier, now, window)
            && self.signals.as_ref().is_none_or(|signals| !signals.orders(&question()))
    }

    /// Whether the present access races with all that the earlier one would. It errs towards "no".
    #[inline(always)]
    pub fn supersedes(&self, earlier: &Stamp, now: &Stamp, window: &Window) -> bool {
        let question = Question { earlier, atomic_on: None, is_in_local_memory: window.is_local, now };
        // A work-item's earlier access may have been released since.
        let is_signalled = |signals: &Signals| earlier.accessor == now.accessor || signals.plainly_orders(&question);
        !self.has_no_barrier_between(earlier, now, window) || self.signals.as_ref().is_some_and(is_signalled)
    }

    /// A wait for a copy and the end of an enqueue count as barriers here.
    #[inline(always)]
    fn has_no_barrier_between(&self, earlier: &Stamp, now: &Stamp, window: &Window) -> bool {
        if earlier.epoch < self.group_start {
            return earlier.epoch >= window.other_groups;
        }
        // Only a wait ends an async copy, and a wait orders nothing else.
        let is_by_copy = earlier.accessor & ASYNC_COPY != 0;
        let first_unordered = if is_by_copy { self.after_wait_for_copies } else { window.unfenced };
        earlier.epoch >= first_unordered && (self.last_meetings.is_empty() || !self.have_met_since(earlier, now))
    }

    /// Both accesses are of the running group.
    fn have_met_since(&self, earlier: &Stamp, now: &Stamp) -> bool {
        let other = earlier.accessor.wrapping_sub(self.first_accessor) as usize;
        let item = now.accessor.wrapping_sub(self.first_accessor) as usize;
        other / WARP_LANES == item / WARP_LANES
            && self.last_meetings.get(item).is_some_and(|meetings| earlier.epoch < meetings[other % WARP_LANES])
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
