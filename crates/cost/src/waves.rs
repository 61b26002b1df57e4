//! A model of groups queueing onto compute units: in order, and all equally long. No GPU promises either.
//!
//! A unit here holds one group. A compute unit that holds several counts as that many.

use ndrange_launch::{Ids, Range, unlinear, volume};

/// More could not be drawn, and no device has many more.
pub const MAX_UNITS: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub enqueue: usize,
    pub id: Ids,
    pub items: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaveModel {
    pub range: Range,
    pub units: u32,
    /// Lanes in a subgroup.
    pub width: u32,
}

impl WaveModel {
    fn group_counts(&self) -> impl Iterator<Item = u32> {
        self.range.parts.iter().map(|part| volume(part.groups()))
    }

    pub fn group_count(&self) -> u32 {
        self.group_counts().sum()
    }

    /// An enqueue waits for the one before it, so each starts a new wave.
    pub fn wave_count(&self) -> u32 {
        self.group_counts().map(|groups| groups.div_ceil(self.units)).sum()
    }

    /// How many groups ran before this wave, and the groups in it. Waves count from 0.
    pub fn wave(&self, mut wave: u32) -> (u32, Vec<Group>) {
        let mut before = 0;
        for (enqueue, part) in self.range.parts.iter().enumerate() {
            let groups = volume(part.groups());
            if wave < groups.div_ceil(self.units) {
                let first = wave * self.units;
                let group = |index| {
                    let id = unlinear(index, part.groups());
                    Group { enqueue, id, items: volume(part.local_size(id)) }
                };
                return (before + first, (first..groups.min(first + self.units)).map(group).collect());
            }
            wave -= groups.div_ceil(self.units);
            before += groups;
        }
        (before, Vec::new())
    }

    pub fn last_wave_groups(&self) -> u32 {
        let (_, groups) = self.wave(self.wave_count().saturating_sub(1));
        groups.len() as u32
    }

    pub fn subgroups(&self, group: &Group) -> u32 {
        group.items.div_ceil(self.width)
    }

    pub fn idle_lanes(&self, group: &Group) -> u32 {
        self.subgroups(group) * self.width - group.items
    }
}
