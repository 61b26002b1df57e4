//! How much of a launch did any work, and how far it reached past its memory.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// The items that touched memory other than their private memory. An item counts again after each barrier.
    pub busy_items: u64,
    pub global_writes: u64,
    /// Whether any of those writes changed a value, or was out of bounds.
    pub has_effect: bool,
    /// For each parameter, once a checked run has ended.
    pub written: Vec<Option<WrittenPart>>,
    /// By object.
    overruns: BTreeMap<usize, Overrun>,
}

/// How many elements of a buffer were written, and between which two they lie.
#[derive(Clone, Copy, Debug, Default)]
pub struct WrittenPart {
    pub elements: u32,
    pub start: u32,
    pub end: u32,
}

/// The furthest offsets, in bytes, of the accesses that ran past the end of one object.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrun {
    pub by_first_item: Option<u64>,
    pub by_any_item: Option<u64>,
}

impl Activity {
    #[inline(always)]
    pub(crate) fn note_writes(&mut self, count: u32, has_effect: bool) {
        self.has_effect |= has_effect;
        self.global_writes += u64::from(count);
    }

    pub(crate) fn note_stray(&mut self, object: usize, offset: i64, is_first_item: bool) {
        // No larger buffer would mend an access before the start.
        let Ok(offset) = u64::try_from(offset) else { return };
        let overrun = self.overruns.entry(object).or_default();
        overrun.by_any_item = overrun.by_any_item.max(Some(offset));
        if is_first_item {
            overrun.by_first_item = overrun.by_first_item.max(Some(offset));
        }
    }

    pub(crate) fn overrun_of(&self, object: usize) -> Overrun {
        self.overruns.get(&object).copied().unwrap_or_default()
    }
}
