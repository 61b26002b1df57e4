//! What each work-item of some groups did, for a figure that sets them side by side.

use ndrange_launch::Ids;
use ndrange_source::Line;

use crate::finding::Verb;
use crate::inspection::Region;

#[derive(Debug, Default)]
pub struct Journal {
    pub regions: Vec<Region>,
    /// Group by group, and by local index within each.
    pub items: Vec<JournalItem>,
    /// In the order in which they were simulated.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
pub struct JournalItem {
    pub id: Ids,
    /// It counts the groups in the journal.
    pub group: usize,
    pub is_padding: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// An index into the journal's items.
    pub item: usize,
    /// The barriers that its group has passed.
    pub phase: u32,
    pub line: Line,
    /// It tells instructions apart, and rises through the code.
    pub instruction: usize,
    pub event: ItemEvent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemEvent {
    Access { region: usize, index: u32, verb: Verb },
    Branch { holds: bool },
    Barrier,
}

impl Journal {
    /// The items of each group.
    pub fn groups(&self) -> impl Iterator<Item = &[JournalItem]> {
        self.items.chunk_by(|one, next| one.group == next.group)
    }

    /// Each access with its region, its index and its verb.
    pub fn accesses(&self) -> impl Iterator<Item = (&Entry, usize, u32, Verb)> {
        self.entries.iter().filter_map(|entry| match entry.event {
            ItemEvent::Access { region, index, verb } => Some((entry, region, index, verb)),
            _ => None,
        })
    }
}
