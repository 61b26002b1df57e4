//! A close look at one work-item, its subgroup and its group, and at who touched one element.

use ndrange_launch::Ids;
use ndrange_source::Line;
use ndrange_values::Bytes;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::finding::Verb;

/// What the visitor has selected.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Focus {
    /// A global ID.
    pub item: Ids,
    /// A buffer's name, and an index. For local memory, it means the copy in the item's group.
    pub element: Option<(String, u32)>,
}

/// A buffer, or local memory.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub name: String,
    pub is_local: bool,
    pub length: u32,
    pub element_bytes: u32,
    /// How often each element was written, up to 255. Empty if none was.
    pub writes: Bytes,
    /// The elements in a row, if a launch of two or three dimensions steps through it in rows.
    pub row_length: Option<u32>,
}

/// One work-item's access to one element of a region.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Visit {
    pub item: Ids,
    pub region: usize,
    pub index: u32,
    pub line: Line,
    pub verb: Verb,
}

/// What each lane of the subgroup did the nth time that it came to one instruction.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct LaneRow {
    pub line: Line,
    /// How often each lane had come to the instruction before.
    pub turn: u32,
    /// The region and the verb of an access; `None` for a branch.
    pub access: Option<(usize, Verb)>,
    /// For an access, each lane's index. For a branch, 1 where the condition held, and 0 where not.
    pub lanes: Vec<Option<u32>>,
}

/// What the stepper stops at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stop {
    Line,
    Barrier,
    End,
}

/// The selected item as it comes to a line, or its whole group at a barrier or the end.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    pub line: Line,
    pub stop: Stop,
    /// The name and the value of each variable in scope.
    pub variables: Vec<(String, String)>,
    /// How many of the writes to local memory have happened.
    pub local_writes: usize,
}

/// The time between two barriers.
#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Phase {
    /// How many of the selected item's accesses came before it.
    pub first_visit: usize,
    /// The variables with which the selected item made its accesses. One that changed between them lists its values.
    pub variables: Vec<(String, String)>,
    /// The variables with which the group's first write was made, by whichever item.
    pub at_first_write: Vec<(String, String)>,
}

/// An element at one time, which is told by the barriers that its reader or writer has passed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Spot {
    pub region: usize,
    pub index: u32,
    pub barriers: u32,
}

/// One write, with what its work-item has read since its last one.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Flow {
    pub item: Ids,
    pub line: Line,
    pub reads: Vec<Spot>,
    pub write: Spot,
}

/// One of an inspection's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum List {
    ByItem,
    OfElement,
    Moments,
    LocalWrites,
    Flows,
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub regions: Vec<Region>,
    /// The accesses of the selected item.
    pub by_item: Vec<Visit>,
    /// The accesses to the selected element.
    pub of_element: Vec<Visit>,
    /// The global IDs in the item's subgroup, lane by lane.
    pub subgroup: Vec<Ids>,
    pub rows: Vec<LaneRow>,
    pub moments: Vec<Moment>,
    /// Those of the item's group.
    pub phases: Vec<Phase>,
    /// The region, the index and the new value of each write to local memory in the item's group.
    pub local_writes: Vec<(usize, u32, String)>,
    /// The writes of the item's group, in the order in which they were simulated.
    pub flows: Vec<Flow>,
    /// Whether work-items use what atomics give them, so that another order gives other accesses.
    pub depends_on_order: bool,
    /// The lists that reached their limit.
    pub cut: Vec<List>,
}
