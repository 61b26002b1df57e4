//! Finds accesses by two work-items that nothing orders.
//!
//! Time is counted in epochs: a new one starts with each group and after each barrier. Each piece of memory keeps, for
//! reads, writes and atomics, the earliest access that could still clash with a later one.

use ndrange_compiler::ir::copy_flags;
use ndrange_compiler::types::Space;
use ndrange_findings::{Race, Touch, Unordered, Verb};
use ndrange_launch::Range;

use crate::bytecode::Code;
use crate::loops::Loops;
use crate::memory::{Access, Memory};
use crate::retried_reads::retried_reads;
use crate::runner::{Runner, WARP};

const PAGE: usize = 256;
/// Of about 3 KiB each.
const MAX_PAGES: usize = (384 << 20) / size_of::<Page>();
/// It stands for the work-item in the accesses of an async copy. Its other bits name the item that started the copy.
const COPY: u32 = 1 << 31;

#[derive(Clone, Copy)]
enum AccessKind {
    Write,
    Atomic,
    Read,
    /// A plain read that a compare-and-swap loop checks, and repeats if it was out of date.
    RetriedRead,
}

impl AccessKind {
    /// A write comes first, since a race with one says more than a race with a read.
    #[inline(always)]
    fn races_with(self) -> &'static [Self] {
        match self {
            Self::Write => &[Self::Write, Self::Atomic, Self::Read, Self::RetriedRead],
            Self::Atomic => &[Self::Write, Self::Read],
            Self::Read => &[Self::Write, Self::Atomic],
            Self::RetriedRead => &[Self::Write],
        }
    }

    fn verb(self) -> Verb {
        match self {
            Self::Write => Verb::Writes,
            Self::Atomic => Verb::Updates,
            Self::Read | Self::RetriedRead => Verb::Reads,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Visit {
    epoch: u32,
    item: u32,
    /// The instruction that made it.
    site: u32,
}

type Page = [Visit; PAGE];

/// The visits to one object, in pages that are made when first needed.
#[derive(Default)]
struct Shadow {
    /// A visit stands for 2 to this power of bytes.
    shift: u32,
    /// By kind: the earliest visit, and one by another work-item.
    tables: [[Vec<Option<Box<Page>>>; 2]; 4],
}

pub struct Races<'a> {
    code: &'a Code,
    loops: Loops<'a>,
    /// By instruction.
    is_retried_read: Vec<bool>,
    /// `None` for an object that no two work-items can race on.
    shadows: Vec<Option<Shadow>>,
    /// Without barriers, work-items never take turns, and the earliest visit is enough.
    visits_kept: usize,
    pages: usize,
    epoch: u32,
    enqueue_start: u32,
    group_start: u32,
    /// The first epoch that no fence separates from the present one, for local memory and for global.
    unfenced: [u32; 2],
    /// The first epochs after the last true barrier, and after the last wait for async copies.
    after_barrier: u32,
    after_wait: u32,
    /// `COPY` while an async copy runs, and otherwise 0.
    copying: u32,
    warp: WarpOrder,
}

/// What `__syncwarp` has ordered in the warp that ran one last.
#[derive(Default)]
struct WarpOrder {
    items: Vec<u32>,
    /// For two lanes, the first epoch after they last met.
    met: Vec<[u32; WARP]>,
}

impl WarpOrder {
    fn orders(&self, earlier: &Visit, item: u32) -> bool {
        let lane = |item: u32| self.items.iter().position(|&own| own == item);
        lane(item).and_then(|own| Some(self.met[own][lane(earlier.item)?])).is_some_and(|met| earlier.epoch < met)
    }
}

/// The earlier of two accesses that race.
pub struct Clash {
    visit: Visit,
    verb: Verb,
    cause: Unordered,
}

impl<'a> Races<'a> {
    pub fn new(code: &'a Code, memory: &Memory, has_barriers: bool) -> Self {
        let shadow = |is_shared: bool| is_shared.then(|| Shadow { shift: 2, ..Shadow::default() });
        let shadows = memory
            .objects()
            .map(|object| shadow(matches!(object.space, Space::Local | Space::Global) && !object.is_const));
        let loops = Loops::new(code);
        Self {
            code,
            is_retried_read: retried_reads(code, &loops),
            loops,
            shadows: shadows.collect(),
            visits_kept: 1 + usize::from(has_barriers),
            pages: 0,
            epoch: 0,
            enqueue_start: 1,
            group_start: 1,
            unfenced: [1; 2],
            after_barrier: 1,
            after_wait: 1,
            copying: 0,
            warp: WarpOrder::default(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.pages > MAX_PAGES
    }

    pub fn start_enqueue(&mut self) {
        self.enqueue_start = self.epoch + 1;
    }

    pub fn start_group(&mut self) {
        self.pass_barrier(3);
        self.group_start = self.epoch;
        self.after_wait = self.epoch;
    }

    pub fn pass_barrier(&mut self, fences: u64) {
        self.epoch += 1;
        self.copying = if fences == copy_flags::STARTS { COPY } else { 0 };
        match fences {
            copy_flags::STARTS | copy_flags::ENDS => {}
            copy_flags::IS_AWAITED => self.after_wait = self.epoch,
            _ => self.after_barrier = self.epoch,
        }
        for (space, unfenced) in self.unfenced.iter_mut().enumerate() {
            *unfenced = if fences >> space & 1 == 1 { self.epoch } else { *unfenced };
        }
    }

    /// `mask` has a bit for each of `lanes` that takes part.
    pub fn pass_warp_barrier(&mut self, lanes: &[Runner], mask: u32) {
        self.epoch += 1;
        if self.warp.items.first() != Some(&lanes[0].index) {
            self.warp = WarpOrder { items: lanes.iter().map(|lane| lane.index).collect(), met: vec![[0; WARP]; WARP] };
        }
        let members = || (0..WARP).filter(|lane| mask >> lane & 1 == 1);
        for lane in members() {
            members().for_each(|other| self.warp.met[lane][other] = self.epoch);
        }
    }

    #[inline]
    pub fn note(&mut self, access: &Access, item: u32) -> Option<Clash> {
        let shadow = self.shadows[access.object].as_mut()?;
        while (access.offset | access.bytes).trailing_zeros() < shadow.shift && self.pages <= MAX_PAGES {
            self.pages += shadow.halve();
        }
        if self.pages > MAX_PAGES {
            self.shadows.fill_with(|| None);
            return None;
        }
        let is_global = access.space == Space::Global;
        let earlier_groups = if is_global { self.enqueue_start..self.group_start } else { 0..0 };
        let unfenced = self.unfenced[usize::from(is_global)];
        let item = item | self.copying;
        // Only a wait ends a copy, and it orders nothing else.
        let is_open = |visit: &Visit| {
            (visit.epoch >= if visit.item & COPY == 0 { unfenced } else { self.after_wait }
                && !self.warp.orders(visit, item))
                || earlier_groups.contains(&visit.epoch)
        };
        let is_by_other = |visit: &Visit| visit.item != item || (self.copying != 0 && visit.epoch != self.epoch);
        let kind = match access.verb {
            Verb::Writes => AccessKind::Write,
            Verb::Updates => AccessKind::Atomic,
            Verb::Reads if self.is_retried_read[access.site] => AccessKind::RetriedRead,
            Verb::Reads => AccessKind::Read,
        };
        let mut clash: Option<Clash> = None;
        for cell in (access.offset >> shadow.shift) as usize..((access.offset + access.bytes) >> shadow.shift) as usize
        {
            for &earlier_kind in kind.races_with() {
                for table in &shadow.tables[earlier_kind as usize][..self.visits_kept] {
                    let Some(Some(page)) = table.get(cell / PAGE) else { continue };
                    let visit = page[cell % PAGE];
                    if is_by_other(&visit) && is_open(&visit) && clash.is_none() {
                        let cause = match visit.epoch {
                            epoch if epoch < self.group_start => Unordered::DifferentGroups,
                            _ if (visit.item | item) & COPY != 0 => Unordered::AsyncCopy,
                            epoch if epoch < self.after_barrier => Unordered::NoFence,
                            _ => Unordered::NoBarrier,
                        };
                        clash = Some(Clash { visit, verb: earlier_kind.verb(), cause });
                    }
                }
            }
            for table in &mut shadow.tables[kind as usize][..self.visits_kept] {
                if table.len() <= cell / PAGE {
                    table.resize_with(cell / PAGE + 1, || None);
                }
                self.pages += usize::from(table[cell / PAGE].is_none());
                let visit =
                    &mut table[cell / PAGE].get_or_insert_with(|| Box::new([Visit::default(); PAGE]))[cell % PAGE];
                if !is_open(visit) {
                    *visit = Visit { epoch: self.epoch, item, site: access.site as u32 };
                }
                if visit.item == item {
                    break;
                }
            }
        }
        clash
    }
}

impl Shadow {
    /// Makes each visit stand for half as many bytes. Gives the number of new pages.
    fn halve(&mut self) -> usize {
        self.shift -= 1;
        let mut added = 0;
        for table in self.tables.as_flattened_mut() {
            added += table.iter().flatten().count();
            let half = |page: &Page, start: usize| Box::new(std::array::from_fn(|cell| page[start + cell / 2]));
            let halves = |page: Option<Box<Page>>| [0, PAGE / 2].map(|start| Some(half(page.as_ref()?, start)));
            *table = std::mem::take(table).into_iter().flat_map(halves).collect();
        }
        added
    }
}

impl Races<'_> {
    #[cold]
    pub fn explain(
        &mut self,
        mut clash: Clash,
        access: &Access,
        changed: bool,
        runner: &Runner,
        range: &Range,
        memory: &Memory,
    ) -> Race {
        if clash.cause == Unordered::NoBarrier
            && self.loops.are_parted_within_a_turn(clash.visit.site as usize, access.site)
        {
            clash.cause = Unordered::NextTurn;
        }
        let lines = &self.code.lines;
        let object = memory.object(access);
        let position = range.position_of(clash.visit.item & !COPY).unwrap_or_default();
        let earlier = Touch { item: range.id_at(position), line: lines[clash.visit.site as usize], verb: clash.verb };
        Race {
            buffer: object.name.clone(),
            index: object.is_array.then(|| access.offset / object.element_bytes),
            in_local_memory: access.space == Space::Local,
            earlier,
            later: Touch { item: runner.global_id, line: lines[access.site], verb: access.verb },
            cause: clash.cause,
            same_value: !changed
                && clash.cause != Unordered::AsyncCopy
                && [clash.verb, access.verb] == [Verb::Writes; 2],
        }
    }
}
