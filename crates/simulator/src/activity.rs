//! How much of a launch did any work, and how far it reached past its memory.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// Counts an item again after each barrier.
    pub busy_items: u64,
    pub global_writes: u64,
    /// Whether any of those writes changed a value, or strayed.
    pub has_effect: bool,
    /// By object, the furthest stray byte of the launch's first item, and of any.
    pub(crate) furthest: BTreeMap<usize, [i64; 2]>,
    last_item: Option<u32>,
}

impl Activity {
    #[inline(always)]
    pub(crate) fn note(&mut self, item: u32, writes: bool, changes: bool) {
        self.has_effect |= writes && changes;
        self.busy_items += u64::from(self.last_item.replace(item) != Some(item));
        self.global_writes += u64::from(writes);
    }

    pub(crate) fn note_stray(&mut self, object: usize, offset: i64, item: u32) {
        let [of_first, of_any] = self.furthest.entry(object).or_insert([-1; 2]);
        *of_any = offset.max(*of_any);
        *of_first = if item == 0 { offset.max(*of_first) } else { *of_first };
    }
}
