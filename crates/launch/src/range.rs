//! Index arithmetic for a plan that is small enough to run: OpenCL's work-item formulas.
//!
//! A *position* counts from the corner of the whole range, across enqueues and without the offset.
//! An *index* counts items enqueue by enqueue, x fastest.

use ndrange_text::grouped;
use serde::{Deserialize, Serialize};

use crate::axes::per_axis;
use crate::plan::Plan;

/// The most work-items whose IDs are recorded.
pub const MAX_ITEMS: u32 = 1 << 24;
/// The most work-items on which a kernel is run: one for each byte of the largest buffer.
pub const MAX_KERNEL_ITEMS: u32 = 1 << 28;

/// An ID, a position or a size along x, y and z, as wide as the page runs them.
pub type Ids = [u32; 3];

#[inline]
pub fn volume(size: Ids) -> u32 {
    size[0] * size[1] * size[2]
}

/// The index of `id` in a box of this size, with x changing fastest.
#[inline]
pub fn linear(id: Ids, size: Ids) -> u32 {
    id[0] + size[0] * (id[1] + size[1] * id[2])
}

/// The inverse of `linear`.
pub fn unlinear(index: u32, size: Ids) -> Ids {
    [index % size[0], index / size[0] % size[1], index / size[0] / size[1]]
}

/// Why a valid launch cannot be run by this page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OutOfReach {
    #[error("It has {} work-items, and the page records up to {}.", grouped(*.0), grouped(MAX_ITEMS))]
    TooManyItems(u128),
    #[error(
        "This launch is valid on a 64-bit device, but its IDs reach {}, and this page's IDs stop at 32 bits ({}).",
        grouped(*.0), grouped(u32::MAX)
    )]
    IdsPast32Bits(u64),
}

/// The IDs of one work-item within its enqueue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkItem {
    /// Without the offset.
    pub global: Ids,
    pub local: Ids,
    pub group: Ids,
    pub local_index: u32,
}

/// One enqueue's share of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Part {
    pub start: Ids,
    pub size: Ids,
    /// The local size as enqueued.
    pub local: Ids,
    pub offset: Ids,
    pub first_index: u32,
}

impl Part {
    pub fn groups(&self) -> Ids {
        per_axis(|axis| self.size[axis].div_ceil(self.local[axis]))
    }

    /// `get_local_size` in this group: less than `local` in a short one.
    pub fn local_size(&self, group: Ids) -> Ids {
        per_axis(|axis| self.local[axis].min(self.size[axis] - group[axis] * self.local[axis]))
    }

    /// What OpenCL gives the item whose global ID, less the offset, is `global`.
    pub fn item(&self, global: Ids) -> WorkItem {
        let group = per_axis(|axis| global[axis] / self.local[axis]);
        let local = per_axis(|axis| global[axis] % self.local[axis]);
        WorkItem { global, local, group, local_index: linear(local, self.local_size(group)) }
    }

    /// `get_global_id`. Wraps, since a faulty recording may hold any value.
    pub fn global_id(&self, item: &WorkItem) -> Ids {
        per_axis(|axis| item.global[axis].wrapping_add(self.offset[axis]))
    }

    #[inline]
    fn locate(&self, position: Ids) -> Option<Ids> {
        let [x, y, z] = position;
        let within = [x.wrapping_sub(self.start[0]), y.wrapping_sub(self.start[1]), z.wrapping_sub(self.start[2])];
        (within[0] < self.size[0] && within[1] < self.size[1] && within[2] < self.size[2]).then_some(within)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Range {
    pub plan: Plan,
    /// The size of all enqueues together, padding included.
    pub extent: Ids,
    /// The size asked for; positions beyond it are padding.
    pub wanted: Ids,
    /// The shape of the largest group. Group borders fall on its multiples.
    pub group: Ids,
    pub offset: Ids,
    pub parts: Vec<Part>,
}

impl Range {
    pub fn new(plan: &Plan) -> Result<Self, OutOfReach> {
        Self::of_at_most(MAX_ITEMS, plan)
    }

    /// With more than `MAX_ITEMS` it must not be recorded, and with more than `MAX_KERNEL_ITEMS` not run.
    pub fn of_at_most(most_items: u32, plan: &Plan) -> Result<Self, OutOfReach> {
        let extent = plan.extent();
        let offset = plan.launch().offset;
        let items = plan.item_count();
        if items > most_items.into() {
            return Err(OutOfReach::TooManyItems(items));
        }
        let last_id = (0..3).map(|axis| (offset[axis] + extent[axis]).saturating_sub(1)).max().unwrap_or(0);
        if items > 0 && last_id > u32::MAX.into() {
            return Err(OutOfReach::IdsPast32Bits(last_id));
        }
        let narrow = |sizes: [u64; 3]| sizes.map(|size| size.min(u32::MAX.into()) as u32);
        let narrow_unless_empty = |sizes| if items == 0 { [0; 3] } else { narrow(sizes) };
        let mut parts = Vec::new();
        let mut first_index = 0;
        let enqueues = if items == 0 { &[] } else { plan.enqueues() };
        for enqueue in enqueues {
            let size = narrow(enqueue.global);
            let start = narrow(per_axis(|axis| enqueue.offset[axis] - offset[axis]));
            parts.push(Part { start, size, local: narrow(enqueue.local), offset: narrow(enqueue.offset), first_index });
            first_index += volume(size);
        }
        Ok(Self {
            plan: plan.clone(),
            extent: narrow_unless_empty(extent),
            wanted: narrow_unless_empty(plan.launch().global),
            group: narrow_unless_empty(plan.largest_group()).map(|size| size.max(1)),
            offset: narrow(offset),
            parts,
        })
    }

    pub fn dim(&self) -> usize {
        self.plan.dim()
    }

    pub fn item_count(&self) -> u32 {
        volume(self.extent)
    }

    pub fn padding_count(&self) -> u32 {
        self.item_count() - volume(self.wanted)
    }

    #[inline]
    pub fn is_padding(&self, position: Ids) -> bool {
        position[0] >= self.wanted[0] || position[1] >= self.wanted[1] || position[2] >= self.wanted[2]
    }

    /// The enqueue that holds `position`, and the position within it.
    #[inline]
    pub fn locate(&self, position: Ids) -> Option<(usize, Ids)> {
        self.parts.iter().enumerate().find_map(|(enqueue, part)| Some((enqueue, part.locate(position)?)))
    }

    pub fn index_of(&self, position: Ids) -> Option<u32> {
        let (enqueue, within) = self.locate(position)?;
        let part = &self.parts[enqueue];
        Some(part.first_index + linear(within, part.size))
    }

    pub fn position_of(&self, index: u32) -> Option<Ids> {
        if index >= self.item_count() {
            return None;
        }
        let part = self.parts.iter().rfind(|part| part.first_index <= index)?;
        let within = unlinear(index - part.first_index, part.size);
        Some(per_axis(|axis| part.start[axis] + within[axis]))
    }

    pub fn id_at(&self, position: Ids) -> Ids {
        per_axis(|axis| self.offset[axis] + position[axis])
    }

    /// The position of the item with this global ID, if the launch has one.
    pub fn position_of_id(&self, id: [u64; 3]) -> Option<Ids> {
        let along = |axis: usize| {
            let position = id[axis].checked_sub(self.offset[axis].into())?;
            u32::try_from(position).ok().filter(|&position| position < self.extent[axis])
        };
        Some([along(0)?, along(1)?, along(2)?])
    }

    /// An item whose IDs differ and so make a good first example: a little way into a late group.
    pub fn example_position(&self) -> Ids {
        let (corner, shape) = self.group_around(self.wanted.map(|size| size * 3 / 4));
        per_axis(|axis| corner[axis] + (shape[axis] * 5 / 8).min(9))
    }

    /// The first position and the shape of the group around `position`.
    pub fn group_around(&self, position: Ids) -> (Ids, Ids) {
        let corner = per_axis(|axis| position[axis] - position[axis] % self.group[axis]);
        (corner, per_axis(|axis| self.group[axis].min(self.extent[axis] - corner[axis])))
    }
}
