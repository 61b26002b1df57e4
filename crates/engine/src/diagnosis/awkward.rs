//! The cases that put a kernel to the test. Each differs from the run in one way.

use ndrange_experiment::{Fill, ParameterKind};
use ndrange_launch::{Sizes, per_axis};

use super::bench::{Bench, Case, Shape};
use crate::guessing::with_inputs;

/// How far a ragged problem ends before its last group does. They are odd, and no two are alike.
const SHORT_IN_A_LINE: u64 = 23;
const SHORT_ALONG_EACH_AXIS: Sizes = [3, 5, 1];
/// A tile is filled anew so many times.
const TURNS: u64 = 3;
const SEVERAL_GROUPS: u64 = 4;
const WIDER_GROUP: u64 = 4;

/// What sets a case apart from the run.
#[derive(Clone, Copy, PartialEq)]
pub enum Twist {
    UnequalSides,
    /// The groups do not divide the problem.
    Ragged,
    OtherGroup,
    SeveralGroups,
    MoreTurns,
    RandomData,
}

impl Bench<'_> {
    pub fn awkward_cases(&self) -> Vec<(Twist, Case)> {
        let mut shapes = Vec::new();
        if self.ours.sizes {
            shapes.extend(self.unequal_sides().into_iter().map(|shape| (Twist::UnequalSides, shape)));
            shapes.push((Twist::Ragged, self.small_and_ragged(self.guarded_axes())));
            // Whoever chose a launch for a kernel with no guard has chosen the size of the problem too.
            if self.ours.extent {
                shapes.push((Twist::Ragged, self.small_and_ragged(u8::MAX)));
            }
            shapes.extend(self.several_groups().map(|shape| (Twist::SeveralGroups, shape)));
        }
        shapes.dedup();
        shapes.retain(|(_, shape)| *shape != self.run.shape);

        let mut cases = Vec::new();
        for (twist, shape) in shapes {
            cases.extend(self.reshaped(&self.run, shape).map(|case| (twist, case)));
        }
        cases.extend(self.more_turns().map(|case| (Twist::MoreTurns, case)));
        cases.extend(self.with_data(&self.run, &Fill::Random).map(|case| (Twist::RandomData, case)));
        // These come last, since a fault that is first met in another group is put down to that group.
        for shape in self.half_and_double_group().into_iter().chain(self.wider_group()) {
            cases.extend(self.reshaped(&self.run, shape).map(|case| (Twist::OtherGroup, case)));
        }
        cases
    }

    /// The axes, as bits, along which the kernel compares an ID with a size.
    pub fn guarded_axes(&self) -> u8 {
        let bounds = self.uses().parameters.iter().filter(|usage| usage.is_a_bound);
        bounds.fold(self.uses().guarded_axes, |axes, usage| axes | usage.guarded_axes)
    }

    /// Whether the width and the height can differ, since each has an integer of its own, or neither has any.
    pub fn has_two_sides(&self) -> bool {
        let first_along = |axis| self.uses().sizes_along(axis, self.dim()).first().map(|integer| integer.slot);
        match [0, 1].map(first_along) {
            [Some(width), Some(height)] => width != height,
            [None, None] => self.dim() > 1,
            _ => false,
        }
    }

    fn unequal_sides(&self) -> Vec<Shape> {
        let Shape { groups, group, .. } = self.run.shape;
        if !self.ours.extent || !self.has_two_sides() || !self.uses().tells_groups_apart() {
            return Vec::new();
        }
        let halved = |short| per_axis(|axis| if axis == short { groups[axis].div_ceil(2) } else { groups[axis] });
        vec![self.filled(halved(1), group), self.filled(halved(0), group)]
    }

    /// A small case is easier to take in.
    fn small_and_ragged(&self, axes: u8) -> Shape {
        let mut shape = self.run.shape;
        if self.ours.extent && self.dim() > 1 && shape.groups[0] == shape.groups[1] {
            shape.groups = shape.groups.map(|count| count.min(2));
        }
        self.ragged(shape, axes).unwrap_or(self.run.shape)
    }

    /// With the last group along these axes only partly within the problem. `None` if the problem cannot be so.
    pub fn ragged(&self, Shape { groups, group, sizes }: Shape, axes: u8) -> Option<Shape> {
        let dim = self.dim();
        let step = |axis| self.uses().span(axis).unwrap_or(group[axis]);
        let is_ragged = |axis: usize| axis < dim && axes & 1 << axis != 0 && step(axis) > 1;
        let is_square = dim > 1 && !self.has_two_sides();
        let stays_square = is_ragged(0) && is_ragged(1) && sizes[0] == sizes[1];
        if !(0..dim).any(is_ragged) || (is_square && !stays_square) {
            return None;
        }
        let mut shape = self.filled(groups, group);
        for axis in (0..dim).filter(|&axis| is_ragged(axis)) {
            let short = match axis {
                0 if dim == 1 && step(0) > 2 * SHORT_IN_A_LINE => SHORT_IN_A_LINE,
                1 if is_square => SHORT_ALONG_EACH_AXIS[0],
                _ => SHORT_ALONG_EACH_AXIS[axis],
            };
            let least_step = if is_square && axis < 2 { step(0).min(step(1)) } else { step(axis) };
            shape.sizes[axis] -= if short < least_step { short } else { 1 };
        }
        Some(shape)
    }

    fn several_groups(&self) -> Option<Shape> {
        let Shape { groups, group, .. } = self.run.shape;
        let is_for_one = self.ours.extent && groups == [1; 3] && self.uses().reads_an_id();
        is_for_one.then(|| self.filled([SEVERAL_GROUPS, 1, 1], group))
    }

    fn half_and_double_group(&self) -> Vec<Shape> {
        let cares = self.report.guards.needs_its_group || self.has_local_memory();
        if !self.ours.group || !self.ours.extent || !self.ours.sizes || !cares {
            return Vec::new();
        }
        self.scaled_groups().into_iter().map(|group| self.filled(self.run.shape.groups, group)).collect()
    }

    /// The run's group with its sides halved, and with them doubled.
    pub fn scaled_groups(&self) -> Vec<Sizes> {
        let group = self.run.shape.group;
        let scaled = [group.map(|side| side.div_ceil(2)), group.map(|side| if side > 1 { 2 * side } else { 1 })];
        scaled.into_iter().filter(|&other| other != group && self.is_portable(other)).collect()
    }

    /// A kernel that goes by its group's ID alone is guessed to have groups of one, and that may hide a wrong ID.
    fn wider_group(&self) -> Option<Shape> {
        let Shape { group: [across, down, deep], .. } = self.run.shape;
        let is_blind = across == 1 && self.uses().item_axes & 1 == 0 && self.uses().tells_groups_apart();
        (self.ours.group && self.ours.extent && is_blind)
            .then_some(Shape { group: [WIDER_GROUP, down, deep], ..self.run.shape })
    }

    pub fn is_portable(&self, group: Sizes) -> bool {
        group.iter().product::<u64>() <= self.prepared.program.semantics().portable_group_size
    }

    fn has_local_memory(&self) -> bool {
        !self.uses().tile_sides.is_empty()
            || self.parameters().iter().any(|parameter| parameter.kind == ParameterKind::Local)
    }

    /// A barrier that is missing at the end of a turn does no harm if there is only one turn.
    fn more_turns(&self) -> Option<Case> {
        let uses = self.uses();
        let tile = uses.tile_sides.iter().copied().max().unwrap_or(self.run.shape.group[0]);
        let mut case = self.run.clone();
        for integer in self.trial(&self.run).guessed_integers(&self.run.specs, &self.prepared.guessed) {
            let usage = uses.parameters[integer.slot];
            let value = integer.value_in(&case.specs[integer.parameter])?;
            // An integer that is no size counts the turns themselves.
            let enough = if value > 1 || uses.role_of(integer, self.dim()).is_size() { TURNS * tile } else { TURNS };
            if usage.bounds_a_loop && !usage.is_window && value <= enough / TURNS {
                integer.set_in(&mut case.specs, enough);
            }
        }
        if !self.has_local_memory() || case.specs == self.run.specs {
            return None;
        }
        self.with_lengths(case, &self.prepared.guessed)
    }

    /// With this fill in each input whose contents are a guess. `None` if that changes nothing.
    pub fn with_data(&self, from: &Case, fill: &Fill) -> Option<Case> {
        let specs = with_inputs(self.trial(from), &from.specs, &self.prepared.guessed, fill);
        let is_same = specs.iter().zip(&from.specs).all(|(new, old)| new.fill() == old.fill());
        (!is_same).then(|| Case { specs, ..from.clone() })
    }
}
