//! The order that fences and atomics make together, as a flag, a lock or a count of finished groups does.
//!
//! An atomic that follows a fence *releases* the accesses before that fence. A later atomic on the same word, whose
//! result the kernel acts on, *acquires* them. A barrier shares both with the group, and `__syncwarp` with the warp.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use ndrange_compiler::ir::Fence;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shadow::Stamp;
use crate::lanes::{Mask, WARP_LANES};

/// A quick search looks only at so many of the latest acquires.
const QUICKLY_SEARCHED: usize = 4;

/// Which accesses a fence orders, and for whom.
#[derive(Clone, Copy)]
enum Reach {
    LocalMemory,
    SameGroup,
    OtherGroups,
}

/// For each `Reach`, the epoch before which accesses are fenced.
type Fenced = [u32; 3];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Level {
    Item,
    Warp,
    Group,
}

const LEVELS: [Level; 3] = [Level::Item, Level::Warp, Level::Group];

/// A work-item, a warp or a group, by its first accessor.
type Team = (Level, u32);

/// A word that atomics work on: its object and its offset. Local memory has one for each group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word {
    pub object: usize,
    pub offset: u32,
    pub group: Option<u32>,
}

/// Which accesses of a team an atomic releases.
#[derive(Clone, Copy, Default, PartialEq)]
struct Release {
    /// Those of all its members.
    fenced: Fenced,
    /// Those that each member had fenced for itself when the team met at this epoch.
    met_at: u32,
}

/// What a work-item has done since its group started.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// By `Level`, what its next atomic will release.
    releases: [Release; 3],
    last_warp_barrier: u32,
}

/// For each key, what happened and at which epoch, from the earliest on.
struct Log<K, V>(FxHashMap<K, Vec<(u32, V)>>);

#[derive(Default)]
pub struct Signals {
    /// The accessor of the running group's first item, and how many each group has room for.
    first_accessor: u32,
    group_items: u32,
    has_warp_barriers: bool,
    /// By local index.
    items: Vec<Progress>,
    last_barrier: u32,
    /// The epoch of the last fence or barrier of any kind.
    last_boundary: u32,
    releases: Log<(Word, Team), Release>,
    /// What a work-item had fenced when it met its warp or its group.
    shared_fences: Log<(Level, u32), Fenced>,
    acquires: Log<Team, Word>,
    /// A release also passes on what its team had acquired before some epoch.
    passed_on: Log<Word, (Team, u32)>,
    /// Of all four logs.
    pub entry_count: usize,
    /// The instructions that are known to race. A long search would only find that again.
    racing_sites: RefCell<FxHashSet<[u32; 2]>>,
}

impl<K, V> Default for Log<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V> Log<K, V> {
    fn of(&mut self, key: K) -> &mut Vec<(u32, V)> {
        self.0.entry(key).or_default()
    }

    fn within(&self, key: &K, epochs: Range<u32>) -> &[(u32, V)] {
        let entries = self.0.get(key).map_or(&[][..], Vec::as_slice);
        let entries = &entries[..entries.partition_point(|(epoch, _)| *epoch < epochs.end)];
        &entries[entries.partition_point(|(epoch, _)| *epoch < epochs.start)..]
    }

    fn last_before(&self, key: &K, epoch: u32) -> Option<&V> {
        self.within(key, 0..epoch).last().map(|(_, value)| value)
    }
}

fn later(one: Fenced, other: Fenced) -> Fenced {
    std::array::from_fn(|reach| one[reach].max(other[reach]))
}

impl Release {
    fn with(self, other: Self) -> Self {
        Self { fenced: later(self.fenced, other.fenced), met_at: self.met_at.max(other.met_at) }
    }
}

/// What is asked of the logs: whether a work-item comes after an earlier access.
pub struct Question<'a> {
    pub earlier: &'a Stamp,
    /// The earlier access's word, if it is an atomic: whoever has seen its effect comes after it.
    pub atomic_on: Option<Word>,
    pub is_in_local_memory: bool,
    pub now: &'a Stamp,
}

impl Signals {
    pub fn new(group_items: u32, has_warp_barriers: bool) -> Self {
        let items = vec![Progress::default(); group_items as usize];
        Self { group_items, has_warp_barriers, items, ..Self::default() }
    }

    pub fn start_group(&mut self, first_accessor: u32) {
        self.first_accessor = first_accessor;
        self.items.fill(Progress::default());
        self.last_barrier = 0;
    }

    fn team_of(&self, level: Level, accessor: u32) -> Team {
        let local_index = accessor % self.group_items;
        match level {
            Level::Item => (level, accessor),
            Level::Warp => (level, accessor - local_index % WARP_LANES as u32),
            Level::Group => (level, accessor - local_index),
        }
    }

    /// `epoch` is the first after the fence.
    pub fn pass_fence(&mut self, local_index: u32, fence: Fence, epoch: u32) {
        self.last_boundary = epoch;
        let item = &mut self.items[local_index as usize];
        let reaches = [fence.local_memory, fence.global_memory, fence.global_memory && fence.other_groups];
        for (release, before) in item.releases.iter_mut().zip([epoch, item.last_warp_barrier, self.last_barrier]) {
            release.fenced = later(release.fenced, reaches.map(|reaches| if reaches { before } else { 0 }));
        }
    }

    pub fn pass_barrier(&mut self, epoch: u32) {
        self.last_barrier = epoch;
        // What one lane has fenced for its warp goes on to the group as each lane's own.
        for warp in self.items.chunks_mut(WARP_LANES) {
            let of_warp = warp.iter().map(|item| item.releases[Level::Warp as usize].fenced).fold([0; 3], later);
            for item in warp {
                let of_item = &mut item.releases[Level::Item as usize];
                of_item.fenced = later(of_item.fenced, of_warp);
            }
        }
        self.meet(Level::Group, &Vec::from_iter(0..self.items.len()), epoch);
    }

    /// `first_item` is the local index of lane 0.
    pub fn pass_warp_barrier(&mut self, first_item: u32, lanes: Mask, epoch: u32) {
        let members = Vec::from_iter(lanes.into_iter().map(|lane| first_item as usize + lane));
        for &member in &members {
            self.items[member].last_warp_barrier = epoch;
        }
        self.meet(Level::Warp, &members, epoch);
    }

    /// Any of the members can now release what another has fenced.
    fn meet(&mut self, level: Level, members: &[usize], epoch: u32) {
        self.last_boundary = epoch;
        let mut joint = [Release::default(); 3];
        for &member in members {
            let releases = self.items[member].releases;
            joint = std::array::from_fn(|level| joint[level].with(releases[level]));
            let fenced = releases[Level::Item as usize].fenced;
            if fenced == [0; 3] {
                continue;
            }
            let shared = self.shared_fences.of((level, self.first_accessor + member as u32));
            if shared.last().is_none_or(|&(_, last)| last != fenced) {
                shared.push((epoch, fenced));
                self.entry_count += 1;
                joint[level as usize].met_at = epoch;
            }
        }
        for &member in members {
            self.items[member].releases[level as usize..].copy_from_slice(&joint[level as usize..]);
        }
    }

    /// Each atomic has an epoch of its own.
    pub fn pass_atomic(&mut self, local_index: u32, word: Word, acquires: bool, epoch: u32) {
        for level in LEVELS {
            let team = self.team_of(level, self.first_accessor + local_index);
            self.release(word, team, self.items[local_index as usize].releases[level as usize], epoch);
            if !acquires || (level == Level::Warp && !self.has_warp_barriers) {
                continue;
            }
            // A loop that waits needs to keep only its last look.
            let looks = self.acquires.of(team);
            let replaced = looks.pop_if(|&mut (looked_at, known)| known == word && looked_at > self.last_boundary);
            looks.push((epoch, word));
            self.entry_count += usize::from(replaced.is_none());
        }
    }

    fn release(&mut self, word: Word, team: Team, release: Release, epoch: u32) {
        if release == Release::default() {
            return;
        }
        let releases = self.releases.of((word, team));
        let last = releases.last().map_or_else(Release::default, |&(_, last)| last);
        if release.with(last) != last {
            releases.push((epoch, release.with(last)));
            let acquired_before = release.fenced.into_iter().fold(release.met_at, u32::max);
            self.passed_on.of(word).push((epoch, (team, acquired_before)));
            self.entry_count += 2;
        }
    }

    /// The teams whose acquires count for a work-item of the running group, each with the epoch before which they do.
    fn teams_behind(&self, now: &Stamp) -> Option<[(Team, u32); 3]> {
        let item = self.items.get(now.accessor.wrapping_sub(self.first_accessor) as usize)?;
        let ends = [u32::MAX, item.last_warp_barrier, self.last_barrier];
        Some(LEVELS.map(|level| (self.team_of(level, now.accessor), ends[level as usize])))
    }

    /// Whether an acquire of this word at this epoch has seen a release of the earlier access.
    fn has_seen(
        &self,
        Question { earlier, atomic_on, is_in_local_memory, .. }: &Question,
        word: Word,
        epoch: u32,
    ) -> bool {
        let reach = match (is_in_local_memory, earlier.accessor >= self.first_accessor) {
            (true, _) => Reach::LocalMemory,
            (false, true) => Reach::SameGroup,
            (false, false) => Reach::OtherGroups,
        };
        let covers = |fenced: &Fenced| earlier.epoch < fenced[reach as usize];
        let is_released_at = |level| {
            self.releases.last_before(&(word, self.team_of(level, earlier.accessor)), epoch).is_some_and(|release| {
                let shared = self.shared_fences.last_before(&(level, earlier.accessor), release.met_at + 1);
                covers(&release.fenced) || shared.is_some_and(covers)
            })
        };
        *atomic_on == Some(word) || LEVELS.into_iter().any(is_released_at)
    }

    /// A quick form of `orders`, which misses old acquires and chains.
    pub fn plainly_orders(&self, question: &Question) -> bool {
        self.teams_behind(question.now).into_iter().flatten().any(|(team, end)| {
            let acquires = self.acquires.within(&team, question.earlier.epoch + 1..end);
            acquires.iter().rev().take(QUICKLY_SEARCHED).any(|&(epoch, word)| self.has_seen(question, word, epoch))
        })
    }

    /// Whether a chain of releases and acquires leads from the earlier access to the present one.
    pub fn orders(&self, question: &Question) -> bool {
        if self.plainly_orders(question) {
            return true;
        }
        let sites = [question.earlier.site, question.now.site];
        let is_ordered = !self.racing_sites.borrow().contains(&sites) && self.has_chain(question);
        if !is_ordered {
            self.racing_sites.borrow_mut().insert(sites);
        }
        is_ordered
    }

    /// It looks at each entry of the logs at most once.
    fn has_chain(&self, question: &Question) -> bool {
        let start = question.earlier.epoch + 1;
        let mut pending = VecDeque::from_iter(self.teams_behind(question.now).into_iter().flatten());
        let mut searched_teams = FxHashMap::default();
        let mut searched_words = FxHashMap::default();
        let unsearched = |searched: &mut u32, end: u32| std::mem::replace(searched, end.max(*searched))..end;
        while let Some((team, end)) = pending.pop_front() {
            let epochs = unsearched(searched_teams.entry(team).or_insert(start), end);
            for &(epoch, word) in self.acquires.within(&team, epochs).iter().rev() {
                if self.has_seen(question, word, epoch) {
                    return true;
                }
                let epochs = unsearched(searched_words.entry(word).or_insert(start), epoch);
                pending.extend(self.passed_on.within(&word, epochs).iter().map(|&(_, passed)| passed));
            }
        }
        false
    }
}
