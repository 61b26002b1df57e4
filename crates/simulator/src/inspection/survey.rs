//! What one quick run of a whole launch tells of its buffers: how often each element is written, and which groups
//! touch it. With that, a selection needs to simulate only those groups.

use ndrange_compiler::types::Space;
use ndrange_findings::Verb;
use ndrange_values::Bytes;

use super::write_counts::WriteCounts;
use crate::group::greatest_common_divisor;
use crate::memory::Accesses;
use crate::object::Object;

/// Neighbouring bytes of a larger buffer share an entry, so that a survey stays small.
const MAX_CELLS: u32 = 1 << 20;

pub struct Survey {
    /// By object. It is `None` for one that groups do not share.
    buffers: Vec<Option<BufferSurvey>>,
}

struct BufferSurvey {
    write_counts: WriteCounts,
    /// A cell stands for 2 to this power of bytes.
    cell_shift: u32,
    visitors: Vec<Visitors>,
}

/// Groups whose numbers are evenly spaced, as those along a row or a column are. More may be among them than came.
#[derive(Clone, Copy, Default)]
pub struct Visitors {
    first: u32,
    /// It is past the last, and 0 if there is none.
    end: u32,
    step: u32,
}

impl Visitors {
    /// Groups come in the order of their numbers.
    #[inline(always)]
    fn add(&mut self, group: u32) {
        if self.end == 0 {
            self.first = group;
        } else if self.end <= group && self.step != 1 {
            self.step = greatest_common_divisor(self.step, group + 1 - self.end);
        }
        self.end = group + 1;
    }

    pub fn includes(&self, group: u32) -> bool {
        (self.first..self.end).contains(&group) && (group - self.first).is_multiple_of(self.step.max(1))
    }
}

impl BufferSurvey {
    fn new(object: &Object) -> Self {
        let cell_bytes = object.element_bytes.max(object.bytes.div_ceil(MAX_CELLS)).next_power_of_two();
        Self {
            write_counts: WriteCounts::new(object),
            cell_shift: cell_bytes.ilog2(),
            visitors: vec![Visitors::default(); object.bytes.div_ceil(cell_bytes) as usize],
        }
    }

    /// The cells of so many bytes, of which there is at least one.
    fn cells(&self, offset: u32, bytes: u32) -> std::ops::Range<usize> {
        (offset >> self.cell_shift) as usize..((offset + bytes.max(1) - 1) >> self.cell_shift) as usize + 1
    }
}

impl Survey {
    pub(crate) fn new(objects: &[Object]) -> Self {
        let is_shared = |object: &Object| matches!(object.space, Space::Global | Space::Constant);
        Self { buffers: objects.iter().map(|object| is_shared(object).then(|| BufferSurvey::new(object))).collect() }
    }

    pub(crate) fn note(&mut self, accesses: &Accesses, group: u32) {
        let Some(buffer) = &mut self.buffers[accesses.operation.object] else { return };
        let shift = buffer.cell_shift;
        let to_last_byte = accesses.operation.bytes.max(1) - 1;
        let visitors = &mut buffer.visitors[..];
        accesses.lanes.visit(|lane| {
            let offset = accesses.offset(lane);
            let [first, last] = [offset, offset + to_last_byte].map(|byte| (byte >> shift) as usize);
            // Most accesses go to one cell, which their group has touched before.
            if first != last || visitors.get(first).is_some_and(|known| known.end != group + 1) {
                for visitors in visitors.get_mut(first..=last).unwrap_or_default() {
                    visitors.add(group);
                }
            }
        });
        if accesses.operation.verb != Verb::Reads {
            for lane in accesses.lanes {
                buffer.write_counts.add(&accesses.of_lane(lane));
            }
        }
    }

    /// A group that touches these bytes is among one of the answers.
    pub(crate) fn visitors_of(&self, object: usize, offset: u32, bytes: u32) -> &[Visitors] {
        let buffer = self.buffers[object].as_ref();
        buffer.and_then(|buffer| buffer.visitors.get(buffer.cells(offset, bytes))).unwrap_or_default()
    }

    /// `None` for an object that groups do not share.
    pub(crate) fn writes_by_element(&self, object: usize) -> Option<Bytes> {
        Some(self.buffers[object].as_ref()?.write_counts.by_element())
    }
}
