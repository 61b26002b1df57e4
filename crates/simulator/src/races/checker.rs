//! Compares each access with the earlier ones in shadow memory, and describes the races among them.

use ndrange_compiler::types::Space;
use ndrange_findings::{Race, RaceAccess, Unordered, Verb};
use ndrange_launch::Range;

use super::clock::Clock;
use super::loops::Loops;
use super::retried_reads::retried_reads;
use super::shadow::{ASYNC_COPY, AccessKind, PAGE_BYTES, Shadow, Stamp};
use crate::bytecode::{Code, Site};
use crate::item::RunningItem;
use crate::memory::{Access, Memory};

const MAX_SHADOW_BYTES: usize = 384 << 20;
const MAX_PAGES: usize = MAX_SHADOW_BYTES / PAGE_BYTES;

pub struct RaceChecker<'a> {
    code: &'a Code,
    range: &'a Range,
    loops: Loops<'a>,
    /// By instruction.
    is_retried_read: Vec<bool>,
    /// By object. It is `None` for an object that no two work-items can race on.
    shadows: Vec<Option<Shadow>>,
    /// How many accesses of each kind a cell keeps. If work-items never take turns, the earliest is enough.
    stamps_kept: usize,
    page_count: usize,
    pub clock: Clock,
}

/// An earlier access that the present one races with.
#[derive(Clone, Copy)]
pub struct Conflict {
    stamp: Stamp,
    kind: AccessKind,
}

impl<'a> RaceChecker<'a> {
    pub fn new(code: &'a Code, range: &'a Range, memory: &Memory, items_take_turns: bool) -> Self {
        let mut shadows = Vec::new();
        for object in memory.objects() {
            let can_race = matches!(object.space, Space::Local | Space::Global) && !object.is_const;
            shadows.push(if can_race { Some(Shadow::of_words()) } else { None });
        }
        let loops = Loops::new(code);
        Self {
            code,
            range,
            is_retried_read: retried_reads(code, &loops),
            loops,
            shadows,
            stamps_kept: if items_take_turns { 2 } else { 1 },
            page_count: 0,
            clock: Clock::new(),
        }
    }

    /// Once it is full, it checks nothing more.
    pub fn is_full(&self) -> bool {
        self.page_count > MAX_PAGES
    }

    /// Remembers an access, and gives the first earlier one that it races with.
    #[inline]
    pub fn note(&mut self, access: &Access, item: u32) -> Option<Conflict> {
        let shadow = self.shadows[access.object].as_mut()?;
        // An access must cover whole cells.
        let alignment_shift = (access.offset | access.bytes).trailing_zeros();
        while alignment_shift < shadow.cell_shift && self.page_count <= MAX_PAGES {
            self.page_count += shadow.split_cells();
        }
        if self.page_count > MAX_PAGES {
            self.shadows.fill_with(|| None);
            return None;
        }
        let kind = match access.verb {
            Verb::Writes => AccessKind::Write,
            Verb::Updates => AccessKind::Atomic,
            Verb::Reads if self.is_retried_read[access.site] => AccessKind::RetriedRead,
            Verb::Reads => AccessKind::Read,
        };
        let clock = &self.clock;
        let now = clock.stamp(item, access.site);
        let window = clock.window(access.space);
        let first_cell = (access.offset >> shadow.cell_shift) as usize;
        let end_cell = ((access.offset + access.bytes) >> shadow.cell_shift) as usize;
        let mut conflict = None;
        for cell in first_cell..end_cell {
            for &earlier_kind in kind.races_with() {
                for table in &shadow.tables(earlier_kind)[..self.stamps_kept] {
                    if let Some(earlier) = table.get(cell)
                        && clock.is_by_another(&earlier, &now)
                        && clock.is_unordered(&earlier, &now, &window)
                        && conflict.is_none()
                    {
                        conflict = Some(Conflict { stamp: earlier, kind: earlier_kind });
                    }
                }
            }
            // An earlier access stays for as long as it could race. The next table then takes another item's.
            for table in &mut shadow.tables(kind)[..self.stamps_kept] {
                let kept = table.get_mut(cell, &mut self.page_count);
                if !clock.is_unordered(kept, &now, &window) {
                    *kept = now;
                }
                if kept.accessor == now.accessor {
                    break;
                }
            }
        }
        conflict
    }

    /// `access` is the one that `item` has just made, and `changed` says whether it changed any byte.
    #[cold]
    pub fn describe(
        &mut self,
        conflict: Conflict,
        access: &Access,
        changed: bool,
        item: &RunningItem,
        memory: &Memory,
    ) -> Race {
        let earlier_site = conflict.stamp.site as Site;
        let mut cause = self.clock.cause(&conflict.stamp, &self.clock.stamp(item.index, access.site));
        if cause == Unordered::NoBarrier && self.loops.are_parted_within_a_turn(earlier_site, access.site) {
            cause = Unordered::NextTurn;
        }
        let lines = &self.code.lines;
        let position = self.range.position_of(conflict.stamp.accessor & !ASYNC_COPY).unwrap_or_default();
        let earlier =
            RaceAccess { item: self.range.id_at(position), line: lines[earlier_site], verb: conflict.kind.verb() };
        let later = RaceAccess { item: item.global_id, line: lines[access.site], verb: access.verb };
        let both_write = earlier.verb == Verb::Writes && later.verb == Verb::Writes;
        let object = memory.object(access);
        Race {
            buffer: object.name.clone(),
            index: if object.is_array { Some(access.offset / object.element_bytes) } else { None },
            in_local_memory: access.space == Space::Local,
            earlier,
            later,
            cause,
            same_value: both_write && !changed && cause != Unordered::AsyncCopy,
        }
    }
}
