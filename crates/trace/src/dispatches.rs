//! Cuts a launch into what WebGPU can dispatch: equal groups, a bounded count, a bounded buffer.

use ndrange_launch::{Enqueue, Ids, Range, per_axis, unlinear, volume};

use crate::recording::Dispatch;

/// Items per read-back: 16 MiB at most, far below WebGPU's default buffer limits.
pub const BATCH_ITEMS: u32 = 1 << 20;
/// WebGPU's default `maxComputeWorkgroupsPerDimension`, which every adapter allows.
pub const MAX_GROUPS_PER_AXIS: u32 = 65_535;

pub fn dispatches(range: &Range) -> Vec<Dispatch> {
    let narrow = |sizes: [u64; 3]| sizes.map(|size| size as u32);
    let mut dispatches = Vec::new();
    for (enqueue, part) in range.parts.iter().enumerate() {
        let whole = Enqueue { global: part.size.map(u64::from), local: part.local.map(u64::from), offset: [0; 3] };
        for piece in whole.uniform_pieces() {
            let corner = narrow(piece.offset);
            let group_shape = narrow(piece.local);
            let groups = narrow(piece.groups());
            let mut room = (BATCH_ITEMS / volume(group_shape)).max(1);
            let stride: Ids = per_axis(|axis| {
                let count = groups[axis].min(MAX_GROUPS_PER_AXIS).min(room);
                room /= count;
                count
            });
            let boxes = per_axis(|axis| groups[axis].div_ceil(stride[axis]));
            dispatches.extend((0..volume(boxes)).map(|number| {
                let skipped = per_axis(|axis| unlinear(number, boxes)[axis] * stride[axis]);
                Dispatch {
                    enqueue,
                    group_shape,
                    groups: per_axis(|axis| stride[axis].min(groups[axis] - skipped[axis])),
                    first_group: per_axis(|axis| corner[axis] / part.local[axis] + skipped[axis]),
                    first_item: per_axis(|axis| corner[axis] + skipped[axis] * group_shape[axis]),
                }
            }));
        }
    }
    dispatches
}

/// Consecutive dispatches that share one read-back, since each read-back has a fixed cost.
pub fn batches(dispatches: &[Dispatch]) -> impl Iterator<Item = &[Dispatch]> {
    let mut rest = dispatches;
    std::iter::from_fn(move || {
        let mut items = 0;
        let fitting = rest.iter().take_while(|dispatch| {
            items += dispatch.item_count();
            items <= BATCH_ITEMS
        });
        rest.split_off(..fitting.count().max(1))
    })
}
