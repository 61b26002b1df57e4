//! What a kernel's code does with its IDs and its parameters, whichever way its branches go.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_source::Line;
use ndrange_values::Scalar;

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
    /// What it is first read or written as, if it is an image.
    pub texel: Option<Scalar>,
}

impl Uses {
    pub fn texels(&self) -> Vec<Option<Scalar>> {
        self.parameters.iter().map(|usage| usage.texel).collect()
    }

    /// Whether it neither asks which work-item it is, nor works with others.
    pub fn is_single_item_kernel(&self) -> bool {
        !self.reads_an_id() && !self.cooperates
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
