//! What happens in a simulation, as a stream that an observer can follow at once or keep for later.

use std::ops::ControlFlow;

use ndrange_launch::Ids;

use crate::bytecode::Value;
use crate::memory::Access;

/// A work-item, as observers know it.
#[derive(Clone, Copy, Default)]
pub struct Item {
    /// Among all items of the launch.
    pub index: u32,
    pub local_index: u32,
    pub global_id: Ids,
}

/// A site is the number of an instruction.
#[derive(Clone, Copy)]
pub enum Event {
    /// `leader` is the index of the group's first item.
    GroupStarts {
        leader: u32,
    },
    /// The whole group has come to a barrier, or to its end.
    GroupGathers,
    /// The events that follow are this item's.
    Runs(Item),
    /// Of global, constant or local memory.
    Access(Access),
    Branch {
        site: usize,
        holds: bool,
    },
    /// One of the numbers in the source's variables differs from the last moment's, whichever item that was of.
    Variable {
        slot: usize,
        value: Value,
    },
    /// The item comes to a new line, a barrier or its end.
    Moment {
        site: usize,
    },
    /// One of the numbers of the element that the next `LocalWrite` names.
    Written(Value),
    LocalWrite {
        object: usize,
        index: u32,
    },
}

pub trait Observer {
    /// Whether it wants the present group's branches, and the values that the group writes to local memory.
    fn follows_group(&self) -> bool;

    /// Whether it wants the present item's moments.
    fn follows_item(&self) -> bool;

    /// An observer that breaks off is told nothing more.
    fn observe(&mut self, event: Event) -> ControlFlow<()>;
}
