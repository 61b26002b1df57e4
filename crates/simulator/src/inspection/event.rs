//! What happens in a simulation, as a stream that an observer can follow at once or keep for later.

use std::ops::ControlFlow;

use crate::bytecode::Site;
use crate::group::Item;
use crate::memory::Access;
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Event {
    /// `first_item` is the index of the group's first item.
    GroupStarts {
        first_item: u32,
    },
    /// The whole group has come to a barrier, or to its end.
    GroupGathers,
    /// The events that follow are this item's.
    Runs(Item),
    /// An access to global, constant or local memory.
    Access(Access),
    Branch {
        site: Site,
        holds: bool,
    },
    /// A number in one of the source's variables differs from the last statement's, whichever item that was of.
    /// `leaf` counts through the leaves of all variables.
    Variable {
        leaf: usize,
        value: Value,
    },
    /// The item comes to a new line, a barrier or its end.
    Moment {
        site: Site,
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

    /// Whether it wants the present item's moments and variables.
    fn follows_item(&self) -> bool;

    /// Whether it still has room for the accesses of groups that it does not follow.
    fn wants_other_groups(&self) -> bool {
        true
    }

    /// An observer that breaks off is told nothing more.
    fn observe(&mut self, event: Event) -> ControlFlow<()>;
}
