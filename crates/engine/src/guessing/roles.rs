//! What an integer stands for, and the size of the problem that follows from those that are given.

use ndrange_experiment::Spec;
use ndrange_launch::{Range, per_axis};

use super::integers::Integer;
use super::names::{COUNT_NAMES, GROUP_NAMES, GROUP_SIZE_NAMES, SIDE_NAMES, START_NAMES, is_named, named_axis};
use super::uses::{ParameterUse, Uses};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The size of the problem along this axis.
    Side(usize),
    /// The elements of the whole problem.
    Count,
    GroupSize,
    /// The width of a filter.
    Window,
    /// The first ID that is to do any work.
    Start,
    Other,
}

impl Role {
    /// What the code does with it decides, and otherwise its name.
    pub fn of(name: &str, usage: ParameterUse, dim: usize) -> Self {
        let only_axis = |axes: u8| (0..dim).find(|axis| axes == 1 << axis);
        let by_name = Self::by_name(name);
        if usage.is_window && usage.multiplied_axes == 0 && !usage.is_a_bound {
            Self::Window
        } else if let Some(axis) = only_axis(usage.guarded_axes) {
            Self::Side(axis)
        } else if usage.guarded_axes != 0 {
            match by_name {
                Self::Other if usage.multiplied_axes != 0 => Self::Side(0),
                Self::Other => Self::Count,
                _ => by_name,
            }
        } else if let Some(axis) = usage.swapped_axis.filter(|&axis| axis < dim && dim == 2) {
            Self::Side(axis)
        } else if let Some(axis) = only_axis(usage.multiplied_axes).filter(|_| dim == 2 && by_name != Self::GroupSize) {
            // It is the length of a row, along which the other axis runs.
            Self::Side(1 - axis)
        } else if usage.is_a_start && by_name == Self::Other {
            Self::Start
        } else {
            by_name
        }
    }

    pub fn by_name(name: &str) -> Self {
        if is_named(name, &GROUP_NAMES) && is_named(name, &GROUP_SIZE_NAMES) {
            Self::GroupSize
        } else if let Some(axis) = named_axis(name) {
            Self::Side(axis)
        } else if is_named(name, &COUNT_NAMES) {
            Self::Count
        } else if is_named(name, &SIDE_NAMES) {
            Self::Side(0)
        } else if is_named(name, &START_NAMES) {
            Self::Start
        } else {
            Self::Other
        }
    }

    pub fn is_size(self) -> bool {
        matches!(self, Self::Side(_) | Self::Count)
    }

    /// The axis of a launch with `dim` axes whose size it gives.
    pub fn axis(self, dim: usize) -> Option<usize> {
        match self {
            Self::Side(axis) if axis < dim => Some(axis),
            Self::Count if dim == 1 => Some(0),
            _ => None,
        }
    }
}

impl Uses {
    pub fn role_of(&self, integer: &Integer, dim: usize) -> Role {
        Role::of(&integer.name, self.parameters[integer.slot], dim)
    }

    /// The integers that give the size along an axis, with those that a guard names first.
    pub fn sizes_along(&self, axis: usize, dim: usize) -> Vec<&Integer> {
        let is_side = |integer: &&Integer| {
            let guarded_axes = self.parameters[integer.slot].guarded_axes;
            let role = self.role_of(integer, dim);
            role.axis(dim) == Some(axis) || (guarded_axes & 1 << axis != 0 && matches!(role, Role::Side(_)))
        };
        let (guards, others): (Vec<_>, Vec<_>) =
            self.integers.iter().filter(is_side).partition(|integer| self.parameters[integer.slot].is_a_bound);
        [guards, others].concat()
    }

    /// The size along an axis that is given, and whether a guard says that it is one.
    pub fn given_size(&self, axis: usize, dim: usize, given: &[Option<Spec>]) -> Option<(u64, bool)> {
        let integer = *self.sizes_along(axis, dim).first()?;
        let size = integer.value_in(given.get(integer.parameter)?.as_ref()?).filter(|&size| size > 0)?;
        Some((size, self.parameters[integer.slot].is_a_bound))
    }
}

/// The elements that the groups cover along each axis, with the padding.
pub fn covered_sizes(uses: &Uses, range: &Range) -> [u64; 3] {
    per_axis(|axis| match uses.span(axis) {
        Some(span) => span.saturating_mul(range.extent[axis].div_ceil(range.group[axis]).into()),
        None => u64::from(range.offset[axis]) + u64::from(range.extent[axis]),
    })
}

/// Where the launch ends without its padding, unless an integer that is given plainly says otherwise.
pub fn problem_sizes(uses: &Uses, range: &Range, given: &[Option<Spec>]) -> [u64; 3] {
    let covered = covered_sizes(uses, range);
    per_axis(|axis| {
        let group = u64::from(range.group[axis]);
        let step = uses.span(axis).unwrap_or(group);
        match uses.given_size(axis, range.dim(), given) {
            Some((size, _)) if size.next_multiple_of(step) == covered[axis] => size,
            // Each item then takes several elements.
            Some((size, true)) if size > covered[axis] && range.dim() == 1 => size,
            _ if step == group => covered[axis] - u64::from(range.extent[axis] - range.wanted[axis]).min(covered[axis]),
            _ => covered[axis],
        }
    })
}
