//! Work-items of one group that share rows of registers, and where each of them is in the code.
//!
//! In lockstep, the lanes that are earliest in the code run next, and those in a function before any in its caller.
//! So lanes that part at a branch meet again after it, and a loop goes on until its last lane leaves.

use crate::bytecode::{Code, Site};
use crate::lanes::{LANES, Mask, Row};
use crate::registers::Registers;

/// In which order the work-items between two barriers run.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Many run each instruction together, which is quick.
    Lockstep,
    /// Each runs until it waits, before the next starts. It is the order that the stepper shows.
    OneByOne,
}

/// Lanes that are at one instruction.
#[derive(Clone, Copy)]
pub struct Track {
    pub site: Site,
    pub lanes: Mask,
}

/// What a work-item waits at. Those of a group must all wait at the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Barrier {
    pub site: Site,
    /// A hash of the calls that led here, since one barrier reached through two calls is two barriers.
    pub call_path: u32,
    pub fences: u64,
}

pub struct Batch {
    pub registers: Registers,
    /// The local index of lane 0.
    pub first_item: u32,
    /// The lanes that hold a work-item.
    pub lanes: Mask,
    /// Those of them that have not ended.
    pub alive: Mask,
    /// The last is the earliest in the code.
    ready: Vec<Track>,
    /// They seem to wait in a loop for another lane, so they run again only once no other can.
    pub spinning: Vec<Track>,
    pub at_warp_operations: Vec<Track>,
    pub at_barriers: Vec<(Barrier, Mask)>,
    /// For each of `statements_with_barriers`, how often each lane has left it since the last barrier.
    /// A lane that has ended with more than those who wait in it did not return before their barrier, but went past it.
    pub gone_past_barriers: Vec<Row<u32>>,
    /// The same for all statements that hold a warp operation.
    pub gone_past_warp_operations: Row<u32>,
}

impl Code {
    /// Of two instructions, the one with the lower place runs first.
    #[inline(always)]
    pub fn place_of(&self, site: Site) -> (u32, Site) {
        (self.ranks[site], site)
    }
}

impl Batch {
    pub fn new(code: &Code, registers: Registers) -> Self {
        Self {
            registers,
            first_item: 0,
            lanes: Mask::NONE,
            alive: Mask::NONE,
            ready: Vec::new(),
            spinning: Vec::new(),
            at_warp_operations: Vec::new(),
            at_barriers: Vec::new(),
            gone_past_barriers: vec![[0; LANES]; code.statements_with_barriers.len()],
            gone_past_warp_operations: [0; LANES],
        }
    }

    /// Takes so many new work-items, which wait before `start` as they would at a barrier.
    pub fn fill(&mut self, first_item: u32, count: usize, start: Site) {
        self.first_item = first_item;
        self.lanes = Mask::of_range(0..count);
        self.alive = self.lanes;
        self.gone_past_barriers.fill([0; LANES]);
        self.gone_past_warp_operations = [0; LANES];
        self.at_barriers.clear();
        self.at_barriers.push((Barrier { site: start.wrapping_sub(1), call_path: 0, fences: 0 }, self.lanes));
    }

    /// Lets those of `lanes` go on that wait at a barrier.
    pub fn release(&mut self, code: &Code, lanes: Mask) {
        for index in 0..self.at_barriers.len() {
            let (barrier, waiting) = self.at_barriers[index];
            self.at_barriers[index].1 -= lanes;
            self.make_ready(code, Track { site: barrier.site.wrapping_add(1), lanes: waiting & lanes });
        }
        self.at_barriers.retain(|(_, waiting)| !waiting.is_empty());
    }

    pub fn make_ready(&mut self, code: &Code, track: Track) {
        if track.lanes.is_empty() {
            return;
        }
        let place = code.place_of(track.site);
        let index = self.ready.partition_point(|ready| code.place_of(ready.site) > place);
        match self.ready.get_mut(index) {
            Some(ready) if ready.site == track.site => ready.lanes |= track.lanes,
            _ => self.ready.insert(index, track),
        }
    }

    pub fn wait_at(&mut self, barrier: Barrier, lanes: Mask) {
        match self.at_barriers.iter_mut().find(|(known, _)| *known == barrier) {
            Some((_, waiting)) => *waiting |= lanes,
            None => self.at_barriers.push((barrier, lanes)),
        }
    }

    /// `None` if no lane is ready.
    pub fn take_next(&mut self, order: Order) -> Option<Track> {
        if order == Order::Lockstep {
            return self.ready.pop();
        }
        let index = (0..self.ready.len()).min_by_key(|&index| self.ready[index].lanes.first())?;
        let ready = &mut self.ready[index];
        let track = Track { site: ready.site, lanes: Mask::of_lane(ready.lanes.first()) };
        ready.lanes -= track.lanes;
        if ready.lanes.is_empty() {
            self.ready.remove(index);
        }
        Some(track)
    }

    /// The instruction at which the running lanes meet others. It is past all code if there is none.
    #[inline(always)]
    pub fn next_meeting(&self, order: Order) -> Site {
        match self.ready.last() {
            Some(next) if order == Order::Lockstep => next.site,
            _ => Site::MAX,
        }
    }

    /// Whether lanes that jump to `site` must let others run first.
    #[inline(always)]
    pub fn has_earlier_than(&self, code: &Code, site: Site, order: Order) -> bool {
        order == Order::Lockstep && self.ready.last().is_some_and(|next| code.place_of(next.site) < code.place_of(site))
    }

    /// Whether any of these lanes is ready to run an instruction that comes before `site`, or that one.
    pub fn has_ready_before(&self, code: &Code, site: Site, lanes: Mask) -> bool {
        let is_before = |track: &Track| code.place_of(track.site) <= code.place_of(site);
        self.ready.iter().any(|track| !(track.lanes & lanes).is_empty() && is_before(track))
    }

    /// Whether a lane that is not running could.
    pub fn has_others(&self) -> bool {
        !self.ready.is_empty() || !self.spinning.is_empty()
    }

    /// Says whether there were any.
    pub fn resume_spinning(&mut self, code: &Code) -> bool {
        let spinning = std::mem::take(&mut self.spinning);
        for &track in &spinning {
            self.make_ready(code, track);
        }
        !spinning.is_empty()
    }
}
