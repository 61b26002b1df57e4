//! The records that a GPU wrote, and their check against OpenCL's formulas.

use ndrange_launch::{Ids, Range, linear, per_axis, volume};

use crate::packing::{Packing, Record};

/// Records are kept in pages: wasm memory never shrinks, and equal pages reuse what earlier runs freed.
const PAGE_ITEMS: usize = 1 << 16;
/// How many disagreeing items are remembered for marking. All are counted.
const MAX_MARKED: usize = 256;

/// How much the shader could learn of subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subgroups {
    Absent,
    /// Lanes are built-ins, but without `subgroup_id` the shader numbers the subgroups itself.
    NumberedByShader,
    BuiltIn,
}

/// One WebGPU dispatch: a box of equal groups within an enqueue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub enqueue: usize,
    pub group_shape: Ids,
    pub groups: Ids,
    pub first_group: Ids,
    pub first_item: Ids,
}

impl Dispatch {
    pub fn size(&self) -> Ids {
        per_axis(|axis| self.groups[axis] * self.group_shape[axis])
    }

    pub fn item_count(&self) -> u32 {
        volume(self.size())
    }

    /// Whether it ran the item at the position `within` of an enqueue.
    pub fn holds(&self, enqueue: usize, within: Ids) -> bool {
        // A position before the first item wraps round to a large distance.
        self.enqueue == enqueue
            && (0..3).all(|axis| within[axis].wrapping_sub(self.first_item[axis]) < self.size()[axis])
    }
}

pub struct Recording {
    pub packing: Packing,
    pub subgroups: Subgroups,
    pub dispatches: Vec<Dispatch>,
    /// The WGSL that ran, one text per group shape.
    pub shaders: Vec<String>,
    /// How many records match the formulas.
    pub agreed: u32,
    /// Positions of the first records that do not.
    pub disagreeing: Vec<Ids>,
    /// The lanes of all subgroups together.
    pub lanes: u64,
    pages: Vec<Vec<u32>>,
    item_count: usize,
}

impl Recording {
    pub fn new(range: &Range, packing: Packing, subgroups: Subgroups) -> Self {
        let item_count = range.item_count() as usize;
        Self {
            packing,
            subgroups,
            dispatches: Vec::new(),
            shaders: Vec::new(),
            agreed: 0,
            disagreeing: Vec::new(),
            lanes: 0,
            pages: vec![Vec::new(); item_count.div_ceil(PAGE_ITEMS)],
            item_count,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.packing.bytes_for(self.item_count as u32)
    }

    /// Checks and keeps what one dispatch wrote: its box of items, x fastest.
    pub fn add(&mut self, range: &Range, dispatch: Dispatch, words: &[u32]) {
        let part = &range.parts[dispatch.enqueue];
        let size = dispatch.size();
        let [first_x, first_y, first_z] = dispatch.first_item;
        self.agreed += volume(size);
        for (number, row) in (0..).zip(words.chunks_exact(size[0] as usize * self.packing.words())) {
            let first = [first_x, first_y + number % size[1], first_z + number / size[1]];
            let mut differs = |column| {
                self.agreed -= 1;
                if self.disagreeing.len() < MAX_MARKED {
                    let [x, y, z] = per_axis(|axis| part.start[axis] + first[axis]);
                    self.disagreeing.push([x + column, y, z]);
                }
            };
            self.lanes +=
                self.packing.check_row(dispatch.enqueue, &part.item(first), dispatch.group_shape[0], row, &mut differs);
            self.store((part.first_index + linear(first, part.size)) as usize, row);
        }
        self.dispatches.push(dispatch);
    }

    /// Keeps consecutive records, the first of which is of the item at `index`. They may span several pages.
    fn store(&mut self, mut index: usize, mut records: &[u32]) {
        let words = self.packing.words();
        while !records.is_empty() {
            let page_number = index / PAGE_ITEMS;
            let start = index % PAGE_ITEMS * words;
            let page = &mut self.pages[page_number];
            if page.is_empty() {
                *page = vec![0; PAGE_ITEMS.min(self.item_count - page_number * PAGE_ITEMS) * words];
            }
            let (fitting, rest) = records.split_at(records.len().min(page.len() - start));
            page[start..start + fitting.len()].copy_from_slice(fitting);
            index += fitting.len() / words;
            records = rest;
        }
    }

    #[inline]
    pub(super) fn get(&self, enqueue: usize, index: u32) -> Record {
        let index = index as usize;
        let words = self.packing.words();
        let start = index % PAGE_ITEMS * words;
        self.packing.unpack(enqueue, &self.pages[index / PAGE_ITEMS][start..start + words])
    }
}
