//! What ran: every work-item's IDs, recorded or computed.

use ndrange_launch::{Ids, Range, linear, per_axis, unlinear, volume};

use crate::packing::{Lane, MAX_GROUP_ITEMS, Record};
use crate::recording::{Dispatch, Recording, Subgroups};

/// The subgroup width assumed where none was recorded: NVIDIA's warp.
pub const MODELLED_SUBGROUP_WIDTH: u32 = 32;

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Recorded,
    /// Recorded, with the launch's offset added afterwards.
    RecordedPlusOffset,
    /// Recorded, after the shader added the groups of earlier dispatches.
    RecordedPlusBase,
    Computed,
    Modelled,
}

/// One work-item, with its surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub enqueue: usize,
    pub global_id: Ids,
    pub local_size: Ids,
    /// Whether it exists only because the launch was rounded up to whole groups.
    pub padding: bool,
    pub record: Record,
    /// Whether the record matches OpenCL's formulas.
    pub agrees: bool,
}

pub struct Trace {
    pub range: Range,
    /// `None` if the launch did not run on a GPU; IDs then come from the formulas.
    pub recording: Option<Recording>,
}

impl Trace {
    pub fn computed(range: Range) -> Self {
        Self { range, recording: None }
    }

    pub fn id_provenance(&self) -> Provenance {
        if self.recording.is_some() { Provenance::Recorded } else { Provenance::Computed }
    }

    pub fn global_id_provenance(&self, offset: Ids) -> Provenance {
        match self.id_provenance() {
            Provenance::Recorded if offset != [0; 3] => Provenance::RecordedPlusOffset,
            provenance => provenance,
        }
    }

    pub fn group_id_provenance(&self, position: Ids) -> Provenance {
        match self.dispatch_at(position) {
            Some((_, dispatch)) if dispatch.first_group != [0; 3] => Provenance::RecordedPlusBase,
            _ => self.id_provenance(),
        }
    }

    /// The dispatch that ran this item, and its index among them all.
    pub fn dispatch_at(&self, position: Ids) -> Option<(usize, &Dispatch)> {
        let (enqueue, within) = self.range.locate(position)?;
        let recording = self.recording.as_ref()?;
        recording.dispatches.iter().enumerate().find(|(_, dispatch)| dispatch.holds(enqueue, within))
    }

    pub fn subgroup_provenance(&self) -> Provenance {
        match &self.recording {
            Some(recording) if recording.subgroups != Subgroups::Absent => Provenance::Recorded,
            _ => Provenance::Modelled,
        }
    }

    pub fn has_arrival(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.packing.arrival)
    }

    /// The record of the item at `within` of an enqueue, with a modelled lane if none was recorded.
    #[inline]
    pub fn record(&self, enqueue: usize, within: Ids) -> Record {
        let part = &self.range.parts[enqueue];
        let mut record = match &self.recording {
            Some(recording) => recording.get(enqueue, part.first_index + linear(within, part.size)),
            None => Record { ids: part.item(within), intact: true, ..Record::default() },
        };
        if self.subgroup_provenance() == Provenance::Modelled {
            let index = record.ids.local_index;
            let width = MODELLED_SUBGROUP_WIDTH;
            record.lane = Lane { subgroup: index / width, id: index % width, width, leads: index % width == 0 };
        }
        record
    }

    pub fn item_at(&self, position: Ids) -> Option<Item> {
        let (enqueue, within) = self.range.locate(position)?;
        let part = &self.range.parts[enqueue];
        let record = self.record(enqueue, within);
        let expected = part.item(within);
        Some(Item {
            enqueue,
            global_id: part.global_id(&record.ids),
            local_size: part.local_size(expected.group),
            padding: self.range.is_padding(position),
            agrees: record.intact && record.ids == expected,
            record,
        })
    }

    /// Up to `count` items from the index `start`. They come enqueue by enqueue, and x changes fastest.
    pub fn items(&self, start: u32, count: u32) -> impl Iterator<Item = Item> {
        (start..start.saturating_add(count)).map_while(|index| self.item_at(self.range.position_of(index)?))
    }

    /// Lanes, over the whole launch, that belong to a subgroup but hold no work-item.
    pub fn idle_lanes(&self) -> u64 {
        let lanes = match &self.recording {
            Some(recording) if recording.subgroups != Subgroups::Absent => recording.lanes,
            _ => self.modelled_lanes(),
        };
        lanes.saturating_sub(self.range.item_count().into())
    }

    /// The lanes of all subgroups together, if each has the modelled width.
    fn modelled_lanes(&self) -> u64 {
        let mut lanes = 0;
        for enqueue in self.range.plan.enqueues() {
            for piece in enqueue.uniform_pieces() {
                let items_per_group: u64 = piece.local.iter().product();
                let groups: u64 = piece.groups().iter().product();
                lanes += items_per_group.next_multiple_of(MODELLED_SUBGROUP_WIDTH.into()) * groups;
            }
        }
        lanes
    }

    /// The lanes that the group around `position` takes up, idle ones included.
    pub fn lanes_in_group(&self, position: Ids) -> u32 {
        if self.subgroup_provenance() == Provenance::Recorded {
            let members = self.group_members(position, 0..MAX_GROUP_ITEMS);
            return members.filter(|(_, lane)| lane.leads).map(|(_, lane)| lane.width).sum();
        }
        let (_, shape) = self.range.group_around(position);
        volume(shape).next_multiple_of(MODELLED_SUBGROUP_WIDTH)
    }

    /// The position that holds each lane of the subgroup around `position`; `None` for an idle lane.
    pub fn subgroup_members(&self, position: Ids) -> Vec<Option<Ids>> {
        let Some(item) = self.item_at(position) else { return Vec::new() };
        let Lane { subgroup, width, .. } = item.record.lane;
        let local_indices = if self.subgroup_provenance() == Provenance::Recorded {
            0..MAX_GROUP_ITEMS
        } else {
            // A modelled group may hold millions of items, but its subgroups are consecutive.
            subgroup * width..(subgroup + 1) * width
        };
        let mut members = vec![None; width as usize];
        for (member, lane) in self.group_members(position, local_indices) {
            if lane.subgroup == subgroup && lane.id < width {
                members[lane.id as usize] = Some(member);
            }
        }
        members
    }

    /// The position and the lane of each item with one of these local indices, in the group around `position`.
    fn group_members(&self, position: Ids, local_indices: std::ops::Range<u32>) -> impl Iterator<Item = (Ids, Lane)> {
        let (corner, shape) = self.range.group_around(position);
        (local_indices.start..local_indices.end.min(volume(shape))).filter_map(move |index| {
            let local = unlinear(index, shape);
            let member = per_axis(|axis| corner[axis] + local[axis]);
            Some((member, self.item_at(member)?.record.lane))
        })
    }
}
