//! Which IDs, parameters and data a value stems from.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Expression, Node, Place, WorkItemQuery};

use super::indexing::Indexing;
use super::uses::Inputs;

/// Axes and parameters are sets, as bits. An integer member of a shader's struct counts as a parameter.
#[derive(Clone, Copy, Default)]
pub struct Origins {
    /// The axes of global IDs and of group IDs.
    pub axes: u8,
    /// The axes of local IDs.
    pub local_axes: u8,
    /// Those among `axes` that come from global IDs.
    pub global_axes: u8,
    /// Whether it stems from the size of a group.
    pub has_group_size: bool,
    /// Whether any arithmetic went into it.
    pub is_worked_out: bool,
    /// The constant that an ID was multiplied by, if that is all that was done.
    pub step: Option<u64>,
    pub parameters: u64,
    /// Unlike `parameters`, it takes in indices, the bounds of loops, and what is read from memory.
    pub inputs: Inputs,
    /// Whether it stems from the launch's size, or from memory, where a shader keeps its sizes.
    has_other_size: bool,
    /// Whether it stems from a parameter with a name such as `channels`.
    pub counts_channels: bool,
    /// Whether an addition went into it.
    pub is_sum: bool,
    pub indexing: Indexing,
}

/// What is known so far of the places that a value can be read from.
pub struct Places {
    /// For each variable of the program.
    pub variables: Vec<Origins>,
    /// For each member that counts as a parameter: the variable of its struct, its offset there, and its origins.
    pub members: Vec<(usize, i64, Origins)>,
}

impl Places {
    fn member_at(&self, pointer: &Expression) -> Option<Origins> {
        let place = constant_address(pointer)?;
        self.members.iter().find(|(variable, offset, _)| (*variable, *offset) == place).map(|(.., origins)| *origins)
    }
}

/// The variable that holds a pointer, and a constant number of bytes past that.
fn constant_address(pointer: &Expression) -> Option<(usize, i64)> {
    match &*pointer.node {
        Node::Read(Place::Variable(variable)) => Some((variable.index(), 0)),
        Node::Convert(inner, _) | Node::Reinterpret(inner) => constant_address(inner),
        Node::Offset(inner, index, stride) => {
            let (variable, offset) = constant_address(inner)?;
            Some((variable, offset.wrapping_add((*index.constant()?.first()? as i64).wrapping_mul(*stride))))
        }
        _ => None,
    }
}

impl Origins {
    pub fn of_parameter(index: usize, counts_channels: bool) -> Self {
        let inputs = Inputs { numbers: 1 << index, data: 0 };
        Self { parameters: 1 << index, inputs, counts_channels, ..Self::default() }
    }

    pub fn of(expression: &Expression, places: &Places) -> Self {
        let of = |inner| Self::of(inner, places);
        let worked_out = |origins: Self| Self { is_worked_out: true, step: None, ..origins };
        match &*expression.node {
            Node::Read(Place::Variable(variable)) => places.variables[variable.index()],
            Node::Read(Place::Deref(pointer)) => places.member_at(pointer).unwrap_or_else(|| {
                // Whatever is read from the kernel's own memory may have come from any buffer.
                let data = Some(of(pointer).parameters).filter(|&buffers| buffers != 0).unwrap_or(u64::MAX);
                Self { has_other_size: true, inputs: Inputs { numbers: 0, data }, ..Self::default() }
            }),
            Node::Offset(pointer, index, _) => {
                let pointer = of(pointer);
                let index = of(index);
                let inputs = pointer.inputs.union(index.inputs);
                Self { indexing: pointer.indexing.union(index.indexing), inputs, ..pointer }
            }
            Node::Convert(inner, _) | Node::Reinterpret(inner) => of(inner),
            Node::Swizzle(inner, lanes) => match (&*inner.node, &lanes[..]) {
                (Node::Compose(parts), &[lane]) if parts.len() > lane.into() => of(&parts[usize::from(lane)]),
                _ => of(inner),
            },
            Node::Binary(Binary::Multiply, left, right) => Self::of_product(left, right, places),
            Node::Binary(Binary::Divide | Binary::Remainder, left, right) => {
                let left = of(left);
                let right = of(right);
                let indexing = if right.is_length() { left.indexing.divided() } else { left.indexing };
                worked_out(Self { indexing, ..left.union(right) })
            }
            Node::Binary(Binary::Add, left, right) => worked_out(Self { is_sum: true, ..of(left).union(of(right)) }),
            Node::Binary(_, left, right) => worked_out(of(left).union(of(right))),
            // These are `mul24` and `mad24`.
            Node::Builtin(builtin, parts) if builtin.name.ends_with("24") => {
                parts[2..].iter().map(of).fold(Self::of_product(&parts[0], &parts[1], places), Self::union)
            }
            Node::Builtin(_, parts) => worked_out(parts.iter().map(of).fold(Self::default(), Self::union)),
            Node::Compose(parts) => parts.iter().map(of).fold(Self::default(), Self::union),
            Node::WorkItem(query, axis) => Self::of_query(*query, axis_bit(axis)),
            _ => Self::default(),
        }
    }

    fn of_query(query: WorkItemQuery, axes: u8) -> Self {
        let none = Self::default();
        match query {
            WorkItemQuery::GlobalId | WorkItemQuery::GlobalLinearId => {
                Self { axes, global_axes: axes, indexing: Indexing::of_id(axes), ..none }
            }
            WorkItemQuery::GroupId => Self { axes, indexing: Indexing::of_id(axes), ..none },
            WorkItemQuery::LocalId | WorkItemQuery::LocalLinearId => Self { local_axes: axes, ..none },
            WorkItemQuery::LocalSize | WorkItemQuery::EnqueuedLocalSize => Self { has_group_size: true, ..none },
            WorkItemQuery::GlobalSize | WorkItemQuery::GroupCount => Self { has_other_size: true, ..none },
            _ => none,
        }
    }

    fn of_product(left: &Expression, right: &Expression, places: &Places) -> Self {
        let factors = [left, right].map(|factor| (Self::of(factor, places), factor.constant()));
        let mut product = Self { is_worked_out: true, step: None, ..factors[0].0.union(factors[1].0) };
        for [(number, number_value), (factor, factor_value)] in [factors, [factors[1], factors[0]]] {
            if let Some(&[constant]) = factor_value
                && (number.is_plain_id() || number.step.is_some())
            {
                product.step = Some(constant.saturating_mul(number.step.unwrap_or(1)));
            }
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
            global_axes: self.global_axes | other.global_axes,
            has_group_size: self.has_group_size || other.has_group_size,
            is_worked_out: self.is_worked_out || other.is_worked_out,
            step: self.step.or(other.step),
            parameters: self.parameters | other.parameters,
            inputs: self.inputs.union(other.inputs),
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

    /// Whether it is one ID and nothing more.
    pub fn is_plain_id(self) -> bool {
        !self.is_worked_out && self.all_axes().is_power_of_two() && (self.axes == 0 || self.local_axes == 0)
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
