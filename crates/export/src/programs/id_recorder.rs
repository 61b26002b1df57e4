//! The kernel that an exported program runs when the experiment has none. It stands in for the page's recording shader.

use ndrange_launch::{MAX_ITEMS, Range};

/// Of a launch that is too large to print whole, so many work-items are recorded, counting from its end.
const LAST_ITEMS: u32 = 1024;

pub struct IdRecorder {
    /// In OpenCL C.
    pub source: String,
    /// The numbers in each of its buffers.
    pub buffer_length: u64,
}

impl IdRecorder {
    /// It takes a buffer each for the global, the local and the group IDs.
    pub const BUFFER_COUNT: usize = 3;

    pub fn new(range: &Range) -> Self {
        let recorded = if range.item_count() > MAX_ITEMS { LAST_ITEMS } else { range.item_count() };
        let skipped = range.item_count() - recorded;
        Self { source: source(range, skipped), buffer_length: u64::from(recorded) * range.dim() as u64 }
    }
}

fn source(range: &Range, skipped: u32) -> String {
    let [x, y, z] = range.offset;
    let [width, height, _] = range.extent;
    let mut skip = String::new();
    if skipped > 0 {
        skip = format!(
            "
    // Only the last {LAST_ITEMS} work-items are recorded.
    if (item < {skipped}u) return;
    item -= {skipped}u;"
        );
    }
    format!(
        "\
__kernel void record_ids(__global uint *global_id, __global uint *local_id, __global uint *group_id) {{
    size_t x = get_global_id(0) - {x}u, y = get_global_id(1) - {y}u, z = get_global_id(2) - {z}u;
    size_t item = x + {width} * (y + {height} * z);{skip}
    size_t first = item * get_work_dim();
    for (uint axis = 0; axis < get_work_dim(); axis++) {{
        global_id[first + axis] = get_global_id(axis);
        local_id[first + axis] = get_local_id(axis);
        group_id[first + axis] = get_group_id(axis);
    }}
}}
"
    )
}
