//! Counts how often each element of one region is written.

use ndrange_values::Bytes;

use crate::memory::Access;
use crate::object::Object;

/// An element's parts are counted apart, so that writing each of them once counts as one write. They are the lanes of
/// a vector, or the bytes of a struct.
pub struct WriteCounts {
    part_bytes: u32,
    parts_per_element: u32,
    length: u32,
    /// By part. It is empty until the first write.
    counts: Vec<u8>,
}

impl WriteCounts {
    pub fn new(object: &Object) -> Self {
        let part_bytes = object.element.number().map_or(1, |(scalar, _)| scalar.size());
        let parts_per_element = object.element_bytes / part_bytes;
        Self { part_bytes, parts_per_element, length: object.length(), counts: Vec::new() }
    }

    pub fn has_several_parts_per_element(&self) -> bool {
        self.parts_per_element > 1
    }

    pub fn add(&mut self, write: &Access) {
        self.counts.resize((self.length * self.parts_per_element) as usize, 0);
        for part in write.covered(self.part_bytes) {
            if let Some(count) = self.counts.get_mut(part as usize) {
                *count = count.saturating_add(1);
            }
        }
    }

    /// Each element has the count of its most written part.
    pub fn by_element(&self) -> Bytes {
        let elements = self.counts.chunks(self.parts_per_element as usize);
        Vec::from_iter(elements.map(|parts| parts.iter().copied().max().unwrap_or(0))).into()
    }
}
