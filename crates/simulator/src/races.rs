//! Finds accesses by two work-items that nothing orders.
//!
//! Time is counted in epochs: a new one starts with each group and after each barrier. Each piece of memory keeps, for
//! reads, writes and atomics, the earliest access that could still clash with a later one.

use ndrange_compiler::ir::copy_flags;
use ndrange_compiler::types::Space;
use ndrange_findings::{Race, Touch, Unordered, Verb};
use ndrange_launch::Range;
use ndrange_source::Line;

use crate::memory::{Access, Memory};
use crate::runner::{Runner, WARP};

const PAGE: usize = 256;
/// Of about 3 KiB each.
const MAX_PAGES: usize = (384 << 20) / size_of::<Page>();
/// It stands for the work-item in the accesses of an async copy. Its other bits name the item that started the copy.
const COPY: u32 = 1 << 31;
/// A clash with a write says more than one with a read.
const VERBS: [Verb; 3] = [Verb::Writes, Verb::Updates, Verb::Reads];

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
    /// By verb: the earliest visit, and one by another work-item.
    tables: [[Vec<Option<Box<Page>>>; 2]; 3],
}

pub struct Races {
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

impl Races {
    pub fn new(memory: &Memory, has_barriers: bool) -> Self {
        let shadow = |is_shared: bool| is_shared.then(|| Shadow { shift: 2, ..Shadow::default() });
        let shadows = memory
            .objects()
            .map(|object| shadow(matches!(object.space, Space::Local | Space::Global) && !object.is_const));
        Self {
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
        let mut clash: Option<Clash> = None;
        for cell in (access.offset >> shadow.shift) as usize..((access.offset + access.bytes) >> shadow.shift) as usize
        {
            for verb in VERBS.into_iter().filter(|&verb| verb != access.verb || verb == Verb::Writes) {
                for table in &shadow.tables[verb as usize][..self.visits_kept] {
                    let Some(Some(page)) = table.get(cell / PAGE) else { continue };
                    let visit = page[cell % PAGE];
                    if is_by_other(&visit) && is_open(&visit) && clash.is_none() {
                        let cause = match visit.epoch {
                            epoch if epoch < self.group_start => Unordered::DifferentGroups,
                            _ if (visit.item | item) & COPY != 0 => Unordered::AsyncCopy,
                            epoch if epoch < self.after_barrier => Unordered::NoFence,
                            _ => Unordered::NoBarrier,
                        };
                        clash = Some(Clash { visit, verb, cause });
                    }
                }
            }
            for table in &mut shadow.tables[access.verb as usize][..self.visits_kept] {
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

impl Clash {
    #[cold]
    pub fn explained(
        self,
        access: &Access,
        lines: &[Line],
        changed: bool,
        runner: &Runner,
        range: &Range,
        memory: &Memory,
    ) -> Race {
        let object = memory.object(access);
        let position = range.position_of(self.visit.item & !COPY).unwrap_or_default();
        let earlier = Touch { item: range.id_at(position), line: lines[self.visit.site as usize], verb: self.verb };
        Race {
            buffer: object.name.clone(),
            index: object.is_array.then(|| access.offset / object.element_bytes),
            in_local_memory: access.space == Space::Local,
            touches: [earlier, Touch { item: runner.global_id, line: lines[access.site], verb: access.verb }],
            cause: self.cause,
            same_value: !changed && self.cause != Unordered::AsyncCopy && [self.verb, access.verb] == [Verb::Writes; 2],
        }
    }
}
