//! What a kernel's code does with its IDs and its parameters, whichever way its branches go.

use std::collections::BTreeMap;

use ndrange_compiler::ir::{Function, Program, WorkItemQuery};
use ndrange_experiment::{Guards, Parameter, ParameterKind, Usage};
use ndrange_source::Line;
use ndrange_values::Scalar;

use super::indexing::Indexing;
use super::integers::Integer;
use super::names::{CHANNEL_NAMES, is_named, names_a_size};

/// A smaller factor on a group's ID only makes room for a few results of each group.
const LEAST_SPAN: u64 = 4;

/// `use_finder.rs` makes it.
#[derive(Default)]
pub struct Uses {
    /// The number of axes, up to the last one whose ID the kernel reads.
    pub dim: usize,
    /// The line that reads that ID.
    pub dim_line: Line,
    pub queries: Vec<WorkItemQuery>,
    /// Whether it has a barrier or an atomic.
    pub cooperates: bool,
    /// The lengths of its `__local` arrays, along each of their axes.
    pub tile_sides: Vec<u64>,
    pub has_tile_with_rows: bool,
    /// The axes, as bits, along which it plainly compares an ID with a size.
    pub guarded_axes: u8,
    /// Those among them whose test is of the ID itself, and of a size as it is given. Such a test claims to stop the padding.
    pub promised_axes: u8,
    /// The small numbers that it compares a sum with, as bits.
    pub sums_tested: u8,
    /// The axes, as bits, along which it tells the items of one group apart.
    pub item_axes: u8,
    /// Those along which it tells groups apart.
    pub group_axes: u8,
    /// The axes, as bits, along which it has a global ID, be that asked for or worked out from the group's size.
    pub global_axes: u8,
    /// For each axis, the 16 of `group * 16`.
    pub group_steps: [Option<u64>; 3],
    /// For each axis, the 16 of `group * 16 + local`.
    pub stated_group: [Option<u64>; 3],
    /// The 16 of `local / 16` and `local % 16`, by which it makes rows of a group with one axis.
    pub local_row_length: Option<u64>,
    /// Whether an item takes two elements of a tile, as in `tile[2 * local]`.
    pub doubles_local_id: bool,
    /// Where a global ID is multiplied by a constant and a local ID is added, as if it were a group's ID.
    pub global_id_as_group_id: Option<(Line, u64)>,
    /// For each parameter, and then for each member among `integers`.
    pub parameters: Vec<ParameterUse>,
    pub integers: Vec<Integer>,
    pub lines: BTreeMap<Line, LineUse>,
}

/// The parameters that a value depends on, as bits.
#[derive(Clone, Copy, Default)]
pub struct Inputs {
    /// Through their own values.
    pub numbers: u64,
    /// Through what they hold.
    pub data: u64,
}

impl Inputs {
    pub fn intersection(self, other: Self) -> Self {
        Self { numbers: self.numbers & other.numbers, data: self.data & other.data }
    }

    pub fn union(self, other: Self) -> Self {
        Self { numbers: self.numbers | other.numbers, data: self.data | other.data }
    }
}

#[derive(Clone, Copy, Default)]
pub struct LineUse {
    pub addresses: Inputs,
    pub values: Inputs,
}

#[derive(Clone, Copy, Default)]
pub struct ParameterUse {
    pub is_read: bool,
    pub is_written: bool,
    /// Whether something is added to one of its elements, as to a sum.
    pub is_added_to: bool,
    /// The axes, as bits, of the IDs that it alone is compared with, as `n` is in `i < n`.
    pub guarded_axes: u8,
    /// Whether it stands in such a comparison itself, and not only a value that was worked out from it.
    pub is_a_bound: bool,
    /// The axis whose own coordinate it multiplies, going by their names, as in the mistaken `y * height`.
    pub swapped_axis: Option<usize>,
    /// What goes into the addresses of its elements.
    pub addressed_by: Inputs,
    /// Whether it decides how often a loop turns.
    pub bounds_a_loop: bool,
    /// Whether IDs are only tested for being at least this, as in `if (i >= first)`.
    pub is_a_start: bool,
    /// Whether its elements go into an index or into the bound of a loop.
    pub holds_indices: bool,
    /// The axes, as bits, of the IDs that it multiplies, as `width` does in `y * width`.
    pub multiplied_axes: u8,
    /// Whether it bounds a loop over an item's neighbours, as the width of a filter does.
    pub is_window: bool,
    /// Whether an index into it stems from a global ID or a group's.
    pub is_indexed_across_groups: bool,
    pub is_indexed_by_global_id: bool,
    pub indexing: Indexing,
    /// What it is first read or written as, if it is an image.
    pub texel: Option<Scalar>,
}

impl Uses {
    /// For the parameter at this index.
    pub fn usage_of(&self, index: usize, parameter: &Parameter) -> Usage {
        let usage = self.parameters[index];
        let is_row_length =
            self.parameters.iter().any(|buffer| buffer.indexing.usage(self.dim).row_length == Some(index));
        let names_a_side = is_named(&parameter.name, &["w", "h", "width", "height", "cols", "rows"])
            || is_named(&parameter.name, &CHANNEL_NAMES);
        let is_used_as_size = is_row_length || usage.is_a_bound || names_a_side;
        let is_integer = parameter.kind == ParameterKind::Value && !parameter.scalar.is_float();
        Usage {
            is_only_written: usage.is_written && !usage.is_read,
            is_size: is_integer && is_used_as_size && names_a_size(&parameter.name) && !usage.is_window,
            follows_ids: usage.is_indexed_across_groups || parameter.kind == ParameterKind::Image,
            ..usage.indexing.usage(self.dim)
        }
    }

    pub fn guards(&self, program: &Program, kernel: &Function) -> Guards {
        let asks = |query| self.queries.contains(&query);
        let asks_group_size = asks(WorkItemQuery::LocalSize) || asks(WorkItemQuery::EnqueuedLocalSize);
        let assumes_group_size = (asks(WorkItemQuery::LocalId) || asks(WorkItemQuery::GroupId)) && !asks_group_size;
        let has_square_tile = self.dim > 1 && !self.tile_sides.is_empty();
        let is_fixed = kernel.required_group.is_some() || program.semantics().source_fixes_group_size;
        Guards { axes: self.guarded_axes, needs_its_group: is_fixed || assumes_group_size || has_square_tile }
    }

    /// Whether it neither asks which work-item it is, nor works with others.
    pub fn is_single_item_kernel(&self) -> bool {
        !self.reads_an_id() && !self.cooperates
    }

    /// Whether it has the rule of Life: a count of 3, and one of 2, or of 4 with the cell itself.
    pub fn counts_neighbours(&self) -> bool {
        let tests = |number: u8| self.sums_tested & 1 << number != 0;
        tests(3) && (tests(2) || tests(4))
    }

    pub fn tells_groups_apart(&self) -> bool {
        [WorkItemQuery::GlobalId, WorkItemQuery::GlobalLinearId, WorkItemQuery::GroupId]
            .iter()
            .any(|query| self.queries.contains(query))
    }

    /// Whether some buffer has an item's own row or its own column, but not both, as in a product.
    pub fn has_matrices(&self) -> bool {
        self.parameters
            .iter()
            .map(|usage| usage.indexing.usage(self.dim))
            .any(|usage| usage.row_length.is_some() && (usage.row_axis.is_none() || usage.column_axis.is_none()))
    }

    pub fn on_line(&self, line: Line) -> LineUse {
        self.lines.get(&line).copied().unwrap_or_default()
    }

    /// The elements that one group covers along an axis, where the source says so with a constant.
    pub fn span(&self, axis: usize) -> Option<u64> {
        self.group_steps[axis].filter(|&step| step >= LEAST_SPAN && self.global_axes & 1 << axis == 0)
    }

    /// Whether it asks how large the launch is, as a loop does that takes one launch's worth of elements in each turn.
    pub fn strides_over_launch(&self) -> bool {
        self.queries.contains(&WorkItemQuery::GlobalSize) || self.queries.contains(&WorkItemQuery::GroupCount)
    }

    pub fn reads_an_id(&self) -> bool {
        self.dim > 0
    }
}
