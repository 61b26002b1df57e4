//! What a kernel's code does with its IDs and its parameters, whichever way its branches go.

use ndrange_compiler::ir::{Function, Program, WorkItemQuery};
use ndrange_experiment::{Guards, Parameter, ParameterKind, Usage};
use ndrange_source::Line;
use ndrange_values::Scalar;

use super::indexing::Indexing;
use super::names::{CHANNEL_NAMES, is_named, names_a_size};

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
    /// The axes, as bits, along which it plainly compares an ID with a size.
    pub guarded_axes: u8,
    /// The small numbers that it compares a sum with, as bits.
    pub sums_tested: u8,
    pub parameters: Vec<ParameterUse>,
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
    /// The axes, as bits, of the IDs that it multiplies, as `width` does in `y * width`.
    pub multiplied_axes: u8,
    /// Whether it bounds a loop over an item's neighbours, as the width of a filter does.
    pub is_window: bool,
    /// Whether an index into it stems from a global ID or a group's.
    pub is_indexed_across_groups: bool,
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

    pub fn reads_an_id(&self) -> bool {
        self.dim > 0
    }
}
