//! A work-group of a launch, and its work-items.

use ndrange_launch::{Ids, Part, Range, linear, per_axis, unlinear, volume};

#[derive(Clone, Copy)]
pub struct Group {
    /// The groups of all enqueues are numbered in one row.
    pub number: u32,
    /// The enqueue that it belongs to.
    pub part: Part,
    pub id: Ids,
    /// It may be less than the enqueue's local size, in a group at the edge.
    pub size: Ids,
}

/// A work-item, as findings and observers know it.
#[derive(Clone, Copy, Default)]
pub struct Item {
    /// Its index among all items of the launch.
    pub index: u32,
    pub local_index: u32,
    pub global_id: Ids,
}

pub fn group_count(range: &Range) -> u32 {
    range.parts.iter().map(|part| volume(part.groups())).sum()
}

impl Group {
    /// `number` must be below `group_count`.
    pub fn nth(range: &Range, number: u32) -> Self {
        let mut within_part = number;
        for &part in &range.parts {
            let count = volume(part.groups());
            if within_part < count {
                let id = unlinear(within_part, part.groups());
                return Self { number, part, id, size: part.local_size(id) };
            }
            within_part -= count;
        }
        unreachable!("the number is below the count of all groups")
    }

    /// The number of the group that holds this position of the range.
    pub fn number_around(range: &Range, position: Ids) -> Option<u32> {
        let (index, within_part) = range.locate(position)?;
        let part = &range.parts[index];
        let earlier: u32 = range.parts[..index].iter().map(|part| volume(part.groups())).sum();
        Some(earlier + linear(part.item(within_part).group, part.groups()))
    }

    pub fn item_count(&self) -> u32 {
        volume(self.size)
    }

    pub fn item(&self, local_index: u32) -> Item {
        let local = unlinear(local_index, self.size);
        let global = per_axis(|axis| self.id[axis] * self.part.local[axis] + local[axis]);
        Item {
            index: self.part.first_index + linear(global, self.part.size),
            local_index,
            global_id: per_axis(|axis| global[axis].wrapping_add(self.part.offset[axis])),
        }
    }
}

/// Gives every number below `count` once. However early it is stopped, those so far are spread evenly.
pub fn spread_out(count: u32) -> impl Iterator<Item = u32> {
    /// Steps of this share of a circle leave the most even gaps.
    const GOLDEN_SECTION: f64 = 0.618_034;
    let ideal_step = (f64::from(count) * GOLDEN_SECTION) as u32;
    // A step that shared a factor with the count would skip some numbers.
    let step = (ideal_step..count).find(|&step| greatest_common_divisor(step, count) == 1).unwrap_or(1);
    (0..count).map(move |turn| (u64::from(turn) * u64::from(step) % u64::from(count)) as u32)
}

pub fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
