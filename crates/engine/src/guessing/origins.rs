//! Which IDs and parameters a value stems from.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Expression, Node, Place, WorkItemQuery};

use super::indexing::Indexing;

/// Axes and parameters are sets, as bits.
#[derive(Clone, Copy, Default)]
pub struct Origins {
    /// The axes of global IDs and of group IDs.
    pub axes: u8,
    /// The axes of local IDs.
    local_axes: u8,
    pub parameters: u64,
    /// Whether it stems from the launch's size, or from memory, where a shader keeps its sizes.
    has_other_size: bool,
    /// Whether it stems from a parameter with a name such as `channels`.
    pub counts_channels: bool,
    /// Whether an addition went into it.
    pub is_sum: bool,
    pub indexing: Indexing,
}

impl Origins {
    /// `variables` has those of each variable of the program.
    pub fn of(expression: &Expression, variables: &[Self]) -> Self {
        let of = |inner| Self::of(inner, variables);
        match &*expression.node {
            Node::Read(Place::Variable(variable)) => variables[variable.index()],
            Node::Offset(pointer, index, _) => {
                let pointer = of(pointer);
                Self { indexing: pointer.indexing.union(of(index).indexing), ..pointer }
            }
            Node::Convert(inner, _) | Node::Reinterpret(inner) | Node::Swizzle(inner, _) => of(inner),
            Node::Binary(Binary::Multiply, left, right) => Self::of_product(left, right, variables),
            Node::Binary(Binary::Divide | Binary::Remainder, left, right) => {
                let left = of(left);
                let right = of(right);
                let indexing = if right.is_length() { left.indexing.divided() } else { left.indexing };
                Self { indexing, ..left.union(right) }
            }
            Node::Binary(Binary::Add, left, right) => Self { is_sum: true, ..of(left).union(of(right)) },
            Node::Binary(_, left, right) => of(left).union(of(right)),
            // These are `mul24` and `mad24`.
            Node::Builtin(builtin, parts) if builtin.name.ends_with("24") => {
                parts[2..].iter().map(of).fold(Self::of_product(&parts[0], &parts[1], variables), Self::union)
            }
            Node::Builtin(_, parts) | Node::Compose(parts) => parts.iter().map(of).fold(Self::default(), Self::union),
            Node::WorkItem(WorkItemQuery::GlobalId | WorkItemQuery::GlobalLinearId | WorkItemQuery::GroupId, axis) => {
                let axes = axis_bit(axis);
                Self { axes, indexing: Indexing::of_id(axes), ..Self::default() }
            }
            Node::WorkItem(WorkItemQuery::LocalId | WorkItemQuery::LocalLinearId, axis) => {
                Self { local_axes: axis_bit(axis), ..Self::default() }
            }
            Node::WorkItem(WorkItemQuery::GlobalSize | WorkItemQuery::GroupCount, _) | Node::Read(Place::Deref(_)) => {
                Self { has_other_size: true, ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    fn of_product(left: &Expression, right: &Expression, variables: &[Self]) -> Self {
        let factors = [left, right].map(|factor| (Self::of(factor, variables), factor.constant()));
        let product = factors[0].0.union(factors[1].0);
        for [(number, number_value), (factor, factor_value)] in [factors, [factors[1], factors[0]]] {
            // The number of a row is an ID or a loop's counter.
            if number.is_length() || number_value.is_some() {
                continue;
            }
            let indexing = match factor_value {
                Some(&[channels @ (3 | 4)]) => number.indexing.times_channels(Some(channels as u32)),
                _ if !factor.is_length() => continue,
                _ if factor.counts_channels && factor.parameters.is_power_of_two() => {
                    number.indexing.times_channels(None)
                }
                _ => number.indexing.times_length(factor.parameters),
            };
            return Self { indexing, ..product };
        }
        product
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            axes: self.axes | other.axes,
            local_axes: self.local_axes | other.local_axes,
            parameters: self.parameters | other.parameters,
            has_other_size: self.has_other_size || other.has_other_size,
            counts_channels: self.counts_channels || other.counts_channels,
            is_sum: self.is_sum || other.is_sum,
            indexing: self.indexing.union(other.indexing),
        }
    }

    /// The axes of IDs of any kind.
    pub fn all_axes(self) -> u8 {
        self.axes | self.local_axes
    }

    /// Whether it is the same for all items, and unknown until the launch.
    fn is_length(self) -> bool {
        self.all_axes() == 0 && (self.parameters != 0 || self.has_other_size)
    }
}

/// The bit for the axis that a work-item function is asked about. An axis that is no constant is taken for x.
fn axis_bit(axis: &Expression) -> u8 {
    match axis.constant() {
        Some(lanes) if lanes[0] < 3 => 1 << lanes[0],
        Some(_) => 0,
        None => 1,
    }
}
