//! The layout of a record: three words, and a fourth for arrival. `shaders/record.wgsl` writes it.
//!
//! | Word | From the lowest bit |
//! |---|---|
//! | 0 | global z, y, x |
//! | 1 | local z, y, x, then group z, y, x |
//! | 2 | local index (11 bits), subgroup (9), lane (7), log₂ width (3), leads (1), intact (1) |
//!
//! Fields of words 0 and 1 are as wide as the enqueue needs: at most 26 and 30 bits for 2²⁴ items.

use ndrange_launch::{Ids, Part, WorkItem, per_axis};

/// The largest group whose local indices fit a record.
pub const MAX_GROUP_ITEMS: u32 = 1 << 11;

// These are the fields of word 2, as the table above has them.
const LOCAL_INDEX_MASK: u32 = MAX_GROUP_ITEMS - 1;
const SUBGROUP_SHIFT: u32 = 11;
const SUBGROUP_MASK: u32 = 0x1ff;
const LANE_SHIFT: u32 = 20;
const LANE_MASK: u32 = 0x7f;
const LOG_WIDTH_SHIFT: u32 = 27;
const LOG_WIDTH_MASK: u32 = 0b111;
const LEADS: u32 = 1 << 30;
const INTACT: u32 = 1 << 31;

/// A work-item's place in its subgroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lane {
    pub subgroup: u32,
    pub id: u32,
    pub width: u32,
    /// True for one item of each subgroup, so that subgroups can be counted.
    pub leads: bool,
}

/// What one work-item wrote down about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub ids: WorkItem,
    pub lane: Lane,
    /// How many items started before this one, if that was recorded.
    pub arrival: Option<u32>,
    /// False if nothing wrote this record, or an ID was too large for its field.
    pub intact: bool,
}

/// Where the x, y and z of one ID lie in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    shift: Ids,
    mask: Ids,
}

impl Field {
    /// For values below `size`, from bit `low` up.
    fn new(size: Ids, low: u32) -> Self {
        let bits = size.map(|size| size.next_power_of_two().ilog2());
        let shift = [low + bits[2] + bits[1], low + bits[2], low];
        Self { shift, mask: bits.map(|bits| (1 << bits) - 1) }
    }

    /// The first bit above it.
    fn end(&self) -> u32 {
        self.shift[0] + self.mask[0].count_ones()
    }

    #[inline]
    fn read(&self, word: u32) -> Ids {
        let Self { shift, mask } = self;
        [word >> shift[0] & mask[0], word >> shift[1] & mask[1], word >> shift[2] & mask[2]]
    }

    /// What one step along x, y and z adds to the word.
    pub fn places(&self) -> Ids {
        self.shift.map(|shift| 1 << shift)
    }

    pub fn write(&self, id: Ids) -> u32 {
        id[0] << self.shift[0] | id[1] << self.shift[1] | id[2] << self.shift[2]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packing {
    /// The global, local and group fields of each enqueue.
    pub fields: Vec<[Field; 3]>,
    /// Whether a record has the fourth word.
    pub arrival: bool,
}

impl Packing {
    pub fn new(parts: &[Part], arrival: bool) -> Self {
        let fields = |part: &Part| {
            let local = Field::new(per_axis(|axis| part.local[axis].min(part.size[axis])), 0);
            [Field::new(part.size, 0), local, Field::new(part.groups(), local.end())]
        };
        Self { fields: parts.iter().map(fields).collect(), arrival }
    }

    /// The length of one record.
    pub fn words(&self) -> usize {
        3 + usize::from(self.arrival)
    }

    pub fn bytes_for(&self, items: u32) -> u64 {
        (size_of::<u32>() * self.words()) as u64 * u64::from(items)
    }

    #[inline]
    pub(super) fn unpack(&self, enqueue: usize, words: &[u32]) -> Record {
        let [global, local, group] = &self.fields[enqueue];
        Record {
            ids: WorkItem {
                global: global.read(words[0]),
                local: local.read(words[1]),
                group: group.read(words[1]),
                local_index: words[2] & LOCAL_INDEX_MASK,
            },
            lane: unpack_lane(words[2]),
            arrival: words.get(3).copied(),
            intact: words[2] & INTACT != 0,
        }
    }

    /// Checks one row of whole groups of `group_width`, whose first item should be `first`.
    ///
    /// It tells `differs` the column of each wrong record, and gives the lanes of the subgroups that the row's items
    /// lead. It compares the packed words, since unpacking them costs several times more.
    pub(super) fn check_row(
        &self,
        enqueue: usize,
        first: &WorkItem,
        group_width: u32,
        row: &[u32],
        differs: &mut dyn FnMut(u32),
    ) -> u64 {
        let [global, local, group] = &self.fields[enqueue];
        let mut global_word = global.write(first.global);
        let mut group_word = group.write(first.group);
        let local_word = local.write(first.local);
        let mut local_x = 0;
        let mut lanes = 0;
        for (column, words) in (0..).zip(row.chunks_exact(self.words())) {
            if words[0] != global_word
                || words[1] != group_word | local_word | local_x << local.shift[0]
                || words[2] & (INTACT | LOCAL_INDEX_MASK) != INTACT | (first.local_index + local_x)
            {
                differs(column);
            }
            let lane = unpack_lane(words[2]);
            lanes += u64::from(lane.width * u32::from(lane.leads));
            global_word += 1 << global.shift[0];
            local_x += 1;
            if local_x == group_width {
                local_x = 0;
                group_word += 1 << group.shift[0];
            }
        }
        lanes
    }
}

#[inline(always)]
fn unpack_lane(word: u32) -> Lane {
    Lane {
        subgroup: (word >> SUBGROUP_SHIFT) & SUBGROUP_MASK,
        id: (word >> LANE_SHIFT) & LANE_MASK,
        width: 1 << ((word >> LOG_WIDTH_SHIFT) & LOG_WIDTH_MASK),
        leads: word & LEADS != 0,
    }
}
