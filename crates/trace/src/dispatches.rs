//! Cuts a launch into what WebGPU can dispatch: equal groups, a bounded count, a bounded buffer.

use ndrange_launch::{Enqueue, Ids, Range, per_axis, unlinear, volume};

use crate::recording::Dispatch;

/// Items per read-back: 16 MiB at most, far below WebGPU's default buffer limits.
pub const BATCH_ITEMS: u32 = 1 << 20;
/// WebGPU's default `maxComputeWorkgroupsPerDimension`, which every adapter allows.
pub const MAX_GROUPS_PER_AXIS: u32 = 65_535;

pub fn dispatches(range: &Range) -> Vec<Dispatch> {
    let mut dispatches = Vec::new();
    for (enqueue, part) in range.parts.iter().enumerate() {
        let whole = Enqueue { global: part.size.map(u64::from), local: part.local.map(u64::from), offset: [0; 3] };
        for piece in whole.uniform_pieces() {
            let corner = narrowed(piece.offset);
            let group_shape = narrowed(piece.local);
            let groups = narrowed(piece.groups());
            let most_groups = groups_per_dispatch(groups, group_shape);
            let dispatch_counts = per_axis(|axis| groups[axis].div_ceil(most_groups[axis]));
            for number in 0..volume(dispatch_counts) {
                let position = unlinear(number, dispatch_counts);
                let groups_before = per_axis(|axis| position[axis] * most_groups[axis]);
                dispatches.push(Dispatch {
                    enqueue,
                    group_shape,
                    groups: per_axis(|axis| most_groups[axis].min(groups[axis] - groups_before[axis])),
                    first_group: per_axis(|axis| corner[axis] / part.local[axis] + groups_before[axis]),
                    first_item: per_axis(|axis| corner[axis] + groups_before[axis] * group_shape[axis]),
                });
            }
        }
    }
    dispatches
}

fn narrowed(sizes: [u64; 3]) -> Ids {
    sizes.map(|size| size as u32)
}

/// The most groups along each axis that one dispatch may have. It fills x first, then y, then z.
fn groups_per_dispatch(groups: Ids, group_shape: Ids) -> Ids {
    let mut room = (BATCH_ITEMS / volume(group_shape)).max(1);
    let mut counts = groups;
    for count in &mut counts {
        *count = (*count).min(MAX_GROUPS_PER_AXIS).min(room);
        room /= *count;
    }
    counts
}

/// Consecutive dispatches that share one read-back, since each read-back has a fixed cost.
pub fn batches(dispatches: &[Dispatch]) -> impl Iterator<Item = &[Dispatch]> {
    let mut rest = dispatches;
    std::iter::from_fn(move || rest.split_off(..first_batch_length(rest)))
}

/// It is at least 1, so that a dispatch that is too large gets a batch of its own.
fn first_batch_length(dispatches: &[Dispatch]) -> usize {
    let mut items = 0;
    let mut length = 0;
    for dispatch in dispatches {
        items += dispatch.item_count();
        if items > BATCH_ITEMS {
            break;
        }
        length += 1;
    }
    length.max(1)
}
