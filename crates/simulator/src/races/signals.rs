//! The order that fences and atomics make together, as a flag, a lock or a count of finished groups does.
//!
//! An atomic that follows a fence *releases* the accesses before that fence. A later atomic on the same word, whose
//! result the kernel uses, *acquires* them. A barrier shares both with the whole group.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shadow::Stamp;

/// For a work-item of the same group, and for one of another: the epoch before which accesses are released.
type Released = [u32; 2];
const SAME_GROUP: usize = 0;
const OTHER_GROUPS: usize = 1;

/// Whose accesses a release covers: one work-item's, or those of the group that starts with this accessor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Item(u32),
    Group(u32),
}

/// A word that atomics work on: its object and its offset. Local memory has one for each group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word {
    pub object: usize,
    pub offset: u32,
    pub group: Option<u32>,
}

/// What an atomic has seen of a word: all its releases up to this epoch.
#[derive(Clone, Copy)]
struct Acquire {
    word: Word,
    epoch: u32,
}

/// What a work-item has done since its group started. Of a group, it is what a barrier has shared.
#[derive(Clone, Default)]
struct Progress {
    /// By its fences, of its own accesses.
    released: Released,
    /// By its fences, of its group's.
    released_of_group: Released,
    acquires: Vec<Acquire>,
}

#[derive(Default)]
pub struct Signals {
    /// The accessor of the running group's first item, and how many each group has room for.
    first_accessor: u32,
    group_items: u32,
    /// By local index.
    items: Vec<Progress>,
    group: Progress,
    /// The epoch of each release and what it covers. Both only grow.
    releases: FxHashMap<(Word, Source), Vec<(u32, Released)>>,
    /// What the releasers of each word had acquired, which they pass on, with the epoch at which they did.
    passed_on: FxHashMap<Word, Vec<(u32, Acquire)>>,
    /// The entries of both.
    pub entry_count: usize,
}

fn later(one: Released, other: Released) -> Released {
    [one[0].max(other[0]), one[1].max(other[1])]
}

impl Signals {
    pub fn new(group_items: u32) -> Self {
        Self { group_items, items: vec![Progress::default(); group_items as usize], ..Self::default() }
    }

    pub fn start_group(&mut self, first_accessor: u32) {
        self.first_accessor = first_accessor;
        self.items.fill(Progress::default());
        self.group = Progress::default();
    }

    /// `epoch` is the first after the fence, and `after_barrier` the first after the last barrier.
    pub fn pass_fence(&mut self, item: u32, reaches_other_groups: bool, epoch: u32, after_barrier: u32) {
        let item = &mut self.items[item as usize];
        for reach in SAME_GROUP..=usize::from(reaches_other_groups) {
            item.released[reach] = epoch;
            item.released_of_group[reach] = after_barrier;
        }
    }

    /// Any work-item of the group can now release what another has fenced, and has acquired what another has.
    pub fn pass_barrier(&mut self, epoch: u32, after_last_barrier: u32) {
        for item in &mut self.items {
            for reach in [SAME_GROUP, OTHER_GROUPS] {
                if item.released[reach] > after_last_barrier {
                    self.group.released_of_group[reach] = epoch;
                }
            }
            for acquire in item.acquires.drain(..) {
                add_acquire(&mut self.group.acquires, acquire);
            }
        }
    }

    /// Each atomic has an epoch of its own.
    pub fn pass_atomic(&mut self, local_index: u32, word: Word, is_result_used: bool, epoch: u32) {
        let item = &mut self.items[local_index as usize];
        let of_group = later(item.released_of_group, self.group.released_of_group);
        let sources = [
            (Source::Item(self.first_accessor + local_index), item.released),
            (Source::Group(self.first_accessor), of_group),
        ];
        for (source, released) in sources.into_iter().filter(|(_, released)| released[SAME_GROUP] > 0) {
            let releases = self.releases.entry((word, source)).or_default();
            if releases.last().is_none_or(|&(_, last)| last != released) {
                releases.push((epoch, released));
                self.entry_count += 1;
            }
        }
        let fenced = item.released[SAME_GROUP].max(of_group[SAME_GROUP]);
        for &acquire in item.acquires.iter().chain(&self.group.acquires) {
            if acquire.epoch < fenced && acquire.word != word {
                self.passed_on.entry(word).or_default().push((epoch, acquire));
                self.entry_count += 1;
            }
        }
        if is_result_used {
            add_acquire(&mut item.acquires, Acquire { word, epoch });
        }
    }

    /// Whether a chain of releases and acquires leads from the earlier access to the present one.
    /// `atomic_on` is the earlier one's word, if it is an atomic: whoever has seen its effect comes after it.
    pub fn orders(&self, earlier: &Stamp, atomic_on: Option<Word>, now: &Stamp) -> bool {
        let Some(item) = self.items.get(now.accessor.wrapping_sub(self.first_accessor) as usize) else { return false };
        let group = earlier.accessor - earlier.accessor % self.group_items;
        let reach = if group == self.first_accessor { SAME_GROUP } else { OTHER_GROUPS };
        let mut pending = Vec::from_iter(self.group.acquires.iter().chain(&item.acquires).copied());
        let mut seen = FxHashSet::default();
        while let Some(Acquire { word, epoch }) = pending.pop() {
            if epoch <= earlier.epoch || !seen.insert((word, epoch)) {
                continue;
            }
            let covers = |source| {
                let releases = self.releases.get(&(word, source)).map_or(&[][..], Vec::as_slice);
                let seen_releases = &releases[..releases.partition_point(|&(released_at, _)| released_at < epoch)];
                seen_releases.last().is_some_and(|(_, released)| earlier.epoch < released[reach])
            };
            if atomic_on == Some(word) || covers(Source::Item(earlier.accessor)) || covers(Source::Group(group)) {
                return true;
            }
            let passed_on = self.passed_on.get(&word).map_or(&[][..], Vec::as_slice);
            let first = passed_on.partition_point(|&(passed_at, _)| passed_at <= earlier.epoch);
            let end = passed_on.partition_point(|&(passed_at, _)| passed_at < epoch);
            pending.extend(passed_on[first..end].iter().map(|&(_, acquire)| acquire));
        }
        false
    }
}

/// A later look at a word sees all that an earlier one did. Only the last few are searched for one to replace.
fn add_acquire(acquires: &mut Vec<Acquire>, acquire: Acquire) {
    const SEARCHED: usize = 8;
    match acquires.iter_mut().rev().take(SEARCHED).find(|known| known.word == acquire.word) {
        Some(known) => known.epoch = known.epoch.max(acquire.epoch),
        None => acquires.push(acquire),
    }
}
