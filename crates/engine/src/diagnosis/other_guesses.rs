//! The guesses that would have been as sensible as those of a case. A fault that one of them lacks is not certain.

use ndrange_experiment::Fill;
use ndrange_launch::{Sizes, per_axis};

use super::bench::{Bench, Case, Shape};
use crate::guessing::Integer;

const GROUPS_IN_A_LINE: [u64; 8] = [256, 128, 512, 64, 1024, 32, 16, 8];
const GROUPS_IN_A_PLANE: [[u64; 2]; 10] =
    [[16, 16], [8, 8], [32, 32], [32, 8], [32, 4], [64, 4], [16, 4], [4, 4], [16, 1], [1, 16]];
const GROUPS_IN_SPACE: [Sizes; 3] = [[8, 8, 4], [4, 4, 4], [2, 2, 2]];

impl Bench<'_> {
    /// With the problem as large as its groups. `None` if it is so already, or its size was given.
    pub fn rounded(&self, from: &Case) -> Option<Case> {
        let shape = self.filled(from.shape.groups, from.shape.group);
        if !self.ours.sizes || shape == from.shape { None } else { self.reshaped(from, shape) }
    }

    /// `choose` picks one of the two numbers of groups for both sides.
    pub fn squared(&self, from: &Case, choose: fn(u64, u64) -> u64) -> Option<Case> {
        let Shape { groups: [across, down, deep], group, .. } = from.shape;
        let side = choose(across, down);
        let may_change = self.ours.sizes && self.ours.extent && self.dim() > 1 && across != down;
        if may_change { self.reshaped(from, self.filled([side, side, deep], group)) } else { None }
    }

    pub fn with_one_group(&self, from: &Case) -> Option<Case> {
        if !self.ours.extent || from.shape.groups == [1; 3] {
            return None;
        }
        let shape = self.filled([1; 3], from.shape.group);
        self.reshaped(from, if self.ours.sizes { shape } else { Shape { sizes: from.shape.sizes, ..shape } })
    }

    /// The run's own group comes first.
    pub fn other_groups(&self, from: &Case) -> Vec<Shape> {
        if !self.ours.group {
            return Vec::new();
        }
        let axes = Vec::from_iter((0..self.dim()).filter(|axis| self.uses().item_axes & 1 << axis != 0));
        let along_axes = |sides: &[u64]| {
            per_axis(|axis| axes.iter().position(|&used| used == axis).map_or(1, |position| sides[position]))
        };
        let mut groups = vec![self.run.shape.group];
        match axes.len() {
            0 => {}
            1 => groups.extend(self.uses().tile_sides.iter().chain(&GROUPS_IN_A_LINE).map(|&side| along_axes(&[side]))),
            2 => groups.extend(GROUPS_IN_A_PLANE.map(|sides| along_axes(&sides))),
            _ => groups.extend(GROUPS_IN_SPACE),
        }
        let mut shapes = Vec::new();
        for group in groups {
            let shape = if group == self.run.shape.group && from.shape.sizes == self.run.shape.sizes {
                self.run.shape
            } else if self.ours.extent && self.ours.sizes {
                self.filled(from.shape.groups, group)
            } else {
                let extent = |axis: usize| from.shape.groups[axis] * from.shape.group[axis];
                Shape { groups: per_axis(|axis| extent(axis).div_ceil(group[axis])), group, ..from.shape }
            };
            let is_sensible = group == self.run.shape.group || (group != [1; 3] && self.is_portable(group));
            if group != from.shape.group && is_sensible && !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        shapes
    }

    /// The guessed integers that no guard ties to the launch, each with the other values that it may well have.
    pub fn other_values<'b>(&'b self, from: &'b Case) -> Vec<(&'b Integer, u64)> {
        let Shape { groups, group, .. } = from.shape;
        let mut others = Vec::new();
        for integer in self.trial(from).guessed_integers(&from.specs, &self.prepared.guessed) {
            let Some(value) = integer.value_in(&from.specs[integer.parameter]) else { continue };
            let values = if self.uses().parameters[integer.slot].is_a_bound {
                vec![group[0]]
            } else if self.uses().role_of(integer, self.dim()).is_size() {
                vec![group[0], 2 * value, 4 * value, value / 2, groups[0], 16]
            } else {
                vec![from.shape.sizes[0], group[0], 0, 2, 16]
            };
            for other in values {
                if other != value
                    && !others
                        .iter()
                        .any(|&(known, tried): &(&Integer, u64)| (known.slot, tried) == (integer.slot, other))
                {
                    others.push((integer, other));
                }
            }
        }
        others
    }

    pub fn with_value(&self, from: &Case, integer: &Integer, value: u64) -> Option<Case> {
        let mut case = from.clone();
        integer.set_in(&mut case.specs, value);
        self.with_lengths(case, &self.prepared.guessed)
    }

    pub fn with_other_data(&self, from: &Case) -> Vec<Case> {
        [Fill::Index, Fill::zero(), Fill::Binary].iter().filter_map(|fill| self.with_data(from, fill)).collect()
    }
}
