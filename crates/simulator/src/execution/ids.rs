//! Answers what work-items ask about themselves and their launch.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_launch::unlinear;

use super::batch::Batch;
use super::machine::Machine;
use crate::lanes::{Busy, LANES, Mask};
use crate::registers::Register;
use crate::value::Value;

impl Machine<'_> {
    /// Most groups have the shape of the one before, so they need no new list.
    pub fn list_local_ids(&mut self) {
        let group = *self.running_group();
        if self.ids_of_shape == group.size {
            return;
        }
        self.ids_of_shape = group.size;
        let padded_count = group.item_count().next_multiple_of(LANES as u32);
        for (axis, ids) in self.local_ids.iter_mut().enumerate() {
            *ids = (0..padded_count).map(|local_index| unlinear(local_index, group.size)[axis]).collect();
        }
    }

    pub fn answer(&self, batch: &mut Batch, query: WorkItemQuery, to: Register, axes: Register, mut lanes: Mask) {
        let unset = batch.registers.unset_lanes(axes) & lanes;
        while let Some((axis, alike)) = batch.registers.take_alike(axes, &mut lanes) {
            self.answer_along(batch, query, to, axis.min(3) as usize, &Busy::new(alike));
        }
        for lane in unset {
            batch.registers.mark(to, Mask::of_lane(lane), batch.registers.get(axes, lane).unset);
        }
    }

    fn answer_along(&self, batch: &mut Batch, query: WorkItemQuery, to: Register, axis: usize, busy: &Busy) {
        let group = self.running_group();
        let part = &group.part;
        // Past the third axis, every size is 1 and every ID is 0.
        let size = |sizes: [u32; 3]| sizes.get(axis).copied().unwrap_or(1);
        let id = |ids: [u32; 3]| ids.get(axis).copied().unwrap_or(0);
        let shared = match query {
            WorkItemQuery::WorkDim => self.range.dim() as u32,
            WorkItemQuery::GlobalSize => size(part.size),
            WorkItemQuery::GlobalId => id(part.offset).wrapping_add(id(group.id) * size(part.local)),
            WorkItemQuery::LocalSize => size(group.size),
            WorkItemQuery::EnqueuedLocalSize => size(part.local),
            WorkItemQuery::GroupCount => size(part.groups()),
            WorkItemQuery::GroupId => id(group.id),
            WorkItemQuery::GlobalOffset => id(part.offset),
            WorkItemQuery::LocalId | WorkItemQuery::GlobalLinearId | WorkItemQuery::LocalLinearId => 0,
        };
        batch.registers.fill(to, busy, Value::new(shared.into()));

        let first_item = batch.first_item;
        let answers = batch.registers.row_mut::<u32>(to);
        match query {
            WorkItemQuery::GlobalId | WorkItemQuery::LocalId if axis < 3 => {
                let ids = &self.local_ids[axis][first_item as usize..][..LANES];
                for lane in busy.mask {
                    answers[lane] = shared.wrapping_add(ids[lane]);
                }
            }
            WorkItemQuery::GlobalLinearId => {
                for lane in busy.mask {
                    answers[lane] = group.item(first_item + lane as u32).index - part.first_index;
                }
            }
            WorkItemQuery::LocalLinearId => {
                for lane in busy.mask {
                    answers[lane] = first_item + lane as u32;
                }
            }
            _ => {}
        }
    }
}
