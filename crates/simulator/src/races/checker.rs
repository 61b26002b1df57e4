//! Compares each access with the earlier ones in shadow memory, and describes the races among them.

use ndrange_compiler::types::Space;
use ndrange_findings::{Race, RaceAccess, Unordered, Verb};
use ndrange_launch::{Range, volume};

use super::clock::{Clock, Window};
use super::loops::Loops;
use super::retried_reads::retried_reads;
use super::shadow::{ASYNC_COPY, AccessKind, PAGE_BYTES, Shadow, Stamp};
use super::signals::{Signals, Word};
use super::value_flow::{acted_on, written_objects};
use crate::activity::WrittenPart;
use crate::bytecode::{AtomicCall, Code, Site};
use crate::group::Group;
use crate::lanes::{Mask, Row, WARP_LANES};
use crate::memory::{Accesses, Memory, Operation};
use crate::object::Object;
use crate::registers::RegisterStart;

/// A page has less memory than the command line.
const MAX_SHADOW_BYTES: usize = if cfg!(target_arch = "wasm32") { 384 << 20 } else { 1536 << 20 };
const MAX_PAGES: usize = MAX_SHADOW_BYTES / PAGE_BYTES;
/// So many take about as much memory as the shadow may.
const MAX_SIGNAL_ENTRIES: usize = MAX_SHADOW_BYTES / 96;

const MOST_POSTPONED: usize = 2048;
const FEWEST_POSTPONED_LANES: u32 = 8;

pub struct RaceChecker<'a> {
    code: &'a Code,
    range: &'a Range,
    loops: Loops<'a>,
    /// By instruction.
    is_retried_read: Vec<bool>,
    /// By register, in a kernel that has signals.
    is_acted_on: Vec<bool>,
    /// By object. It is `None` for an object that no two work-items can race on.
    shadows: Vec<Option<Shadow>>,
    page_count: usize,
    /// By object. Most accesses to local memory meet no other kind before the next barrier, and are then never recorded.
    postponed: Vec<Vec<Postponed>>,
    /// Whether only barriers order accesses, so that to record one later comes to the same.
    may_postpone: bool,
    /// The first item of the running group's enqueue.
    enqueue: Option<u32>,
    pub clock: Clock,
    /// Those of the accesses that were noted last.
    conflicts: Vec<Conflict>,
}

/// The first earlier access that a lane's access races with.
#[derive(Clone, Copy)]
struct Conflict {
    lane: usize,
    stamp: Stamp,
    kind: AccessKind,
}

/// Accesses of one instruction that raced with nothing, and that shadow memory does not have yet.
struct Postponed {
    kind: AccessKind,
    /// That of lane 0.
    first: Stamp,
    lanes: Mask,
    bytes: u32,
    offsets: Row<u32>,
}

impl Postponed {
    fn of(accesses: &Accesses, kind: AccessKind, clock: &Clock) -> Self {
        let first = clock.stamp(accesses.first_item, accesses.operation.site);
        let offsets = std::array::from_fn(|lane| accesses.offset(lane));
        Self { kind, first, lanes: accesses.lanes, bytes: accesses.operation.bytes, offsets }
    }
}

impl<'a> RaceChecker<'a> {
    /// `starts` has the pointers to the arguments.
    pub fn new(code: &'a Code, range: &'a Range, memory: &Memory, starts: &[RegisterStart]) -> Self {
        let mut shadows = Vec::new();
        for (object, is_written) in memory.objects().zip(written_objects(code, starts, memory.allocations.len())) {
            let can_race = matches!(object.space, Space::Local | Space::Global) && is_written;
            shadows.push(if can_race { Some(Shadow::of_words()) } else { None });
        }
        let loops = Loops::new(code);
        let has_signals = code.has_signals();
        Self {
            code,
            range,
            is_retried_read: retried_reads(code, &loops),
            loops,
            postponed: shadows.iter().map(|_| Vec::new()).collect(),
            may_postpone: !has_signals && !code.has_warp_barriers(),
            is_acted_on: if has_signals { acted_on(code) } else { Vec::new() },
            shadows,
            page_count: 0,
            enqueue: None,
            clock: Clock::new(has_signals.then(|| Signals::new(volume(range.group), code.has_warp_barriers()))),
            conflicts: Vec::new(),
        }
    }

    /// Once it is full, it checks nothing more.
    pub fn is_full(&self) -> bool {
        self.page_count > MAX_PAGES
    }

    pub fn start_group(&mut self, group: &Group) {
        if self.enqueue.replace(group.part.first_index) != Some(group.part.first_index) {
            self.clock.start_enqueue();
        }
        let group_items = volume(self.range.group);
        if (u64::from(group.number) + 1) * u64::from(group_items) > ASYNC_COPY.into() {
            self.page_count = MAX_PAGES + 1;
            return;
        }
        self.clock.start_group(group.number * group_items);
    }

    /// Takes the order that these atomics make together with fences.
    pub fn note_atomics(&mut self, accesses: &Accesses, call: &AtomicCall) {
        let Some(signals) = &self.clock.signals else { return };
        if signals.entry_count > MAX_SIGNAL_ENTRIES {
            self.page_count = MAX_PAGES + 1;
            return;
        }
        let acquires = call.is_result_used && self.is_acted_on[call.to as usize];
        for lane in accesses.lanes {
            let word = self.clock.word(accesses.operation.object, accesses.operation.space, accesses.offset(lane));
            self.clock.pass_atomic(accesses.first_item + lane as u32, word, acquires);
        }
    }

    /// Remembers the accesses, and says whether any of them races with an earlier one.
    #[inline(always)]
    pub fn note(&mut self, accesses: &Accesses) -> bool {
        self.shadows[accesses.operation.object].is_some() && self.note_in_shadow(accesses)
    }

    #[inline(never)]
    fn note_in_shadow(&mut self, accesses: &Accesses) -> bool {
        let Operation { object, space, bytes, verb, site } = accesses.operation;
        let Some(shadow) = &mut self.shadows[object] else { return false };
        // An access must cover whole cells.
        while (accesses.all_offsets | bytes).trailing_zeros() < shadow.cell_shift && self.page_count <= MAX_PAGES {
            self.page_count += shadow.split_cells();
        }
        if self.page_count > MAX_PAGES {
            self.shadows.fill_with(|| None);
            return false;
        }
        let kind = match verb {
            Verb::Writes => AccessKind::Write,
            Verb::Updates => AccessKind::Atomic,
            Verb::Reads if self.is_retried_read[site] => AccessKind::RetriedRead,
            Verb::Reads => AccessKind::Read,
        };
        let clock = &self.clock;
        let window = &clock.window(space);
        let may_wait = self.may_postpone && space == Space::Local && kind != AccessKind::Write && !clock.has_copied;
        let waits = may_wait && accesses.lanes.count() >= FEWEST_POSTPONED_LANES;
        let postponed = &mut self.postponed[object];
        if postponed.last().is_some_and(|last| last.first.epoch < window.start) {
            postponed.clear();
        }
        if !waits || postponed.len() == MOST_POSTPONED || postponed.last().is_some_and(|last| last.kind != kind) {
            for earlier in postponed.drain(..) {
                shadow.record_all(&earlier, clock, window, &mut self.page_count);
            }
        }
        if waits && !kind.races_with().iter().any(|&kind| shadow.has_any_since(kind, window)) {
            postponed.push(Postponed::of(accesses, kind, clock));
            return false;
        }

        self.conflicts.clear();
        let mut conflicting = Mask::NONE;
        for &earlier_kind in kind.races_with() {
            // Writes are compared as they are recorded, since those of one instruction race with each other too.
            let records = kind == AccessKind::Write && earlier_kind == kind;
            if !records && !shadow.has_any_since(earlier_kind, window) {
                continue;
            }
            for lane in accesses.lanes - conflicting {
                let now = clock.stamp(accesses.first_item + lane as u32, site);
                let atomic_on =
                    || (earlier_kind == AccessKind::Atomic).then(|| clock.word(object, space, accesses.offset(lane)));
                let mut first = None;
                for cell in shadow.cells(accesses.offset(lane), bytes) {
                    first = first.or(shadow.racing_with(earlier_kind, atomic_on, cell, &now, clock, window));
                    if records {
                        shadow.record(kind, cell, &now, clock, window, &mut self.page_count);
                    }
                }
                if let Some(stamp) = first {
                    conflicting |= Mask::of_lane(lane);
                    self.conflicts.push(Conflict { lane, stamp, kind: earlier_kind });
                }
            }
        }
        if kind != AccessKind::Write {
            for lane in accesses.lanes {
                let now = clock.stamp(accesses.first_item + lane as u32, site);
                for cell in shadow.cells(accesses.offset(lane), bytes) {
                    shadow.record(kind, cell, &now, clock, window, &mut self.page_count);
                }
            }
        }
        shadow.tables[kind as usize][0].last_epoch = clock.stamp(0, site).epoch;
        !self.conflicts.is_empty()
    }

    /// The races of the accesses that were just noted. `changed` has the lanes that changed a byte.
    #[cold]
    pub fn describe(&mut self, accesses: &Accesses, changed: Mask, memory: &Memory) -> Vec<Race> {
        let Operation { object, space, verb, site, .. } = accesses.operation;
        let object = memory.object(object);
        let mut races = Vec::new();
        for &Conflict { lane, stamp, kind } in &self.conflicts {
            let now = self.clock.stamp(accesses.first_item + lane as u32, site);
            let mut cause = self.clock.cause(&stamp, &now);
            if cause == Unordered::NoBarrier && self.loops.are_parted_within_a_turn(stamp.site as Site, site) {
                cause = Unordered::NextTurn;
            }
            let both_write = kind == AccessKind::Write && verb == Verb::Writes;
            if cause == Unordered::NoBarrier && space == Space::Local && !both_write && self.share_a_warp(&stamp, &now)
            {
                cause = Unordered::WithinWarp;
            }
            races.push(Race {
                buffer: object.name.clone(),
                index: if object.is_array { Some(accesses.offset(lane) / object.element_bytes) } else { None },
                in_local_memory: space == Space::Local,
                earlier: self.access_of(&stamp, kind.verb()),
                later: self.access_of(&now, verb),
                cause,
                same_value: both_write && !changed.has(lane) && cause != Unordered::AsyncCopy,
            });
        }
        races
    }

    /// Of two accesses in one group. A group that is smaller than a warp is not written with one in mind.
    fn share_a_warp(&self, one: &Stamp, other: &Stamp) -> bool {
        let group_items = volume(self.range.group);
        let warp = |stamp: &Stamp| stamp.accessor % group_items / WARP_LANES as u32;
        self.code.has_warps && group_items >= WARP_LANES as u32 && warp(one) == warp(other)
    }

    /// `None` if that is not known, or if atomics update the object, as they do only where there is something to count.
    pub fn written_part(&self, object: usize, described: &Object) -> Option<WrittenPart> {
        let shadow = self.shadows[object].as_ref().filter(|_| described.space == Space::Global && !self.is_full())?;
        if shadow.tables[AccessKind::Atomic as usize][0].last_epoch > 0 {
            return None;
        }
        let mut part = WrittenPart::default();
        let element_at = |byte: usize| (byte / described.element_bytes as usize) as u32;
        for cell in shadow.tables[AccessKind::Write as usize][0].stamped_cells() {
            let start = element_at(cell << shadow.cell_shift);
            let end = element_at(((cell + 1) << shadow.cell_shift) - 1) + 1;
            if part.elements == 0 {
                part.start = start;
            }
            part.elements += end - start.max(part.end);
            part.end = end;
        }
        Some(part)
    }

    fn access_of(&self, stamp: &Stamp, verb: Verb) -> RaceAccess {
        let accessor = stamp.accessor & !ASYNC_COPY;
        let group_items = volume(self.range.group);
        let item = Group::nth(self.range, accessor / group_items).item(accessor % group_items);
        RaceAccess { item: item.global_id, line: self.code.lines[stamp.site as Site], verb }
    }
}

impl Shadow {
    #[inline(always)]
    fn has_any_since(&self, kind: AccessKind, window: &Window) -> bool {
        self.tables[kind as usize][0].last_epoch >= window.start
    }

    fn record_all(&mut self, accesses: &Postponed, clock: &Clock, window: &Window, pages: &mut usize) {
        let Postponed { kind, first, lanes, bytes, ref offsets } = *accesses;
        for lane in lanes {
            let stamp = Stamp { accessor: first.accessor + lane as u32, ..first };
            for cell in self.cells(offsets[lane], bytes) {
                self.record(kind, cell, &stamp, clock, window, pages);
            }
        }
        self.tables[kind as usize][0].last_epoch = first.epoch;
    }

    #[inline(always)]
    fn cells(&self, offset: u32, bytes: u32) -> std::ops::Range<usize> {
        (offset >> self.cell_shift) as usize..((offset + bytes) >> self.cell_shift) as usize
    }

    /// The first access of this kind to a cell that nothing orders before the present one.
    #[inline(always)]
    fn racing_with(
        &self,
        kind: AccessKind,
        atomic_on: impl Fn() -> Option<Word>,
        cell: usize,
        now: &Stamp,
        clock: &Clock,
        window: &Window,
    ) -> Option<Stamp> {
        for table in &self.tables[kind as usize] {
            let earlier = table.get(cell)?;
            if clock.is_by_another(&earlier, now) && clock.is_unordered(&earlier, &atomic_on, now, window) {
                return Some(earlier);
            }
        }
        None
    }

    /// An earlier access stays for as long as it could race. The next table then takes another item's.
    #[inline(always)]
    fn record(
        &mut self,
        kind: AccessKind,
        cell: usize,
        now: &Stamp,
        clock: &Clock,
        window: &Window,
        pages: &mut usize,
    ) {
        let [earliest @ .., latest] = &mut self.tables[kind as usize];
        for table in earliest {
            let kept = table.get_mut(cell, pages);
            if clock.supersedes(kept, now, window) {
                *kept = *now;
            }
            if kept.accessor == now.accessor {
                return;
            }
        }
        if clock.signals.is_some() {
            *latest.get_mut(cell, pages) = *now;
        }
    }
}
