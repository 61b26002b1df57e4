//! Copies arrays and structs from one pointer to another.

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::{Sink, Verb};

use super::accesses::{Located, Reach};
use super::batch::Batch;
use super::machine::{Machine, Scratch};
use crate::bytecode::Site;
use crate::lanes::{Busy, LANES, Mask, Row};
use crate::registers::Register;
use crate::value::{Unset, Value};

const WORD_BYTES: usize = 4;
/// A value of up to this size, such as a `float4`, moves word by word for all lanes at once.
const MOST_BYTES_IN_WORDS: u32 = 64;

impl Machine<'_> {
    /// A stray source gives zeros.
    #[inline(never)]
    pub fn copy(
        &mut self,
        batch: &Batch,
        [to, from]: [Register; 2],
        ty: &Type,
        alignment: u32,
        site: Site,
        busy: &Busy,
    ) {
        let reach = |pointer, verb| Reach { pointer, displacement: 0, bytes: ty.size(), alignment, verb, site };
        self.require_set(batch, from, busy.mask, Sink::Address, site);
        self.require_set(batch, to, busy.mask, Sink::Address, site);
        let mut lanes = busy.mask;
        while let Some(source) = self.locate(batch, reach(from, Verb::Reads), &mut lanes) {
            self.observe(&source.accesses(batch), Mask::NONE);
            let mut readers = source.inside | source.stray;
            while let Some(target) = self.locate(batch, reach(to, Verb::Writes), &mut readers) {
                let changed = self.copy_in_words(batch, [&target, &source]).unwrap_or_else(|| {
                    target.inside.filter(|lane| self.copy_in_lane(batch, lane, [&target, &source], ty))
                });
                self.observe(&target.accesses(batch), changed);
            }
        }
    }

    /// Gives the lanes that changed a byte. `None`, with nothing copied, unless the value is small, there and all set.
    fn copy_in_words(&mut self, batch: &Batch, [target, source]: [&Located; 2]) -> Option<Mask> {
        let bytes = source.operation.bytes;
        if bytes > MOST_BYTES_IN_WORDS || !(bytes as usize).is_multiple_of(WORD_BYTES) || !source.stray.is_empty() {
            return None;
        }
        let lanes = target.inside;
        let mut sources: Row<u32> = [0; LANES];
        let accesses = source.accesses(batch);
        lanes.visit(|lane| sources[lane] = accesses.offset(lane));
        let allocation = &self.memory.allocations[source.operation.object];
        allocation.place(&mut sources, lanes, batch.first_item, self.slot_mask as u32);
        let span_of = |lane: usize| sources[lane] as usize..(sources[lane] + bytes) as usize;
        if allocation.has_unset_bytes() && !lanes.into_iter().all(|lane| allocation.is_all_set(span_of(lane))) {
            return None;
        }

        let mut all_changed = Mask::NONE;
        let Scratch { positions, changed, words } = &mut *self.scratch;
        for _ in (0..bytes).step_by(WORD_BYTES) {
            let allocations = &mut self.memory.allocations;
            allocations[source.operation.object]
                .gather::<WORD_BYTES>(&sources, lanes, |lane, bits| words[lane] = bits as u32);
            allocations[target.operation.object]
                .scatter::<WORD_BYTES>(positions, lanes, changed, |lane, _| words[lane].into());
            all_changed |= lanes.flagged_in(changed);
            lanes.visit(|lane| {
                sources[lane] += WORD_BYTES as u32;
                positions[lane] += WORD_BYTES as u32;
            });
        }
        Some(all_changed)
    }

    /// Says whether any byte changed.
    fn copy_in_lane(&mut self, batch: &Batch, lane: usize, [target, source]: [&Located; 2], ty: &Type) -> bool {
        let mut bytes = vec![0; ty.size() as usize];
        let mut marks = Vec::new();
        if !source.stray.has(lane) {
            let allocation = &self.memory.allocations[source.operation.object];
            let start = allocation.position(self.slot_of(batch, lane), source.accesses(batch).offset(lane));
            let span = start..start + bytes.len();
            bytes.copy_from_slice(&allocation.bytes[span.clone()]);
            if !allocation.is_all_set(span.clone()) {
                marks.extend(span.map(|position| allocation.mark_at(position)));
                if target.operation.space == Space::Global {
                    let member = Value { bits: 0, unset: allocation.unset_member(start, ty) };
                    self.require_value_set(member, Sink::Result, target.operation.site, batch.first_item + lane as u32);
                }
            }
        }
        let allocation = &mut self.memory.allocations[target.operation.object];
        let start = self.scratch.positions[lane] as usize;
        let changed = allocation.write_all(start, &bytes);
        for (position, mark) in (start..).zip(marks) {
            if mark != Unset::NONE {
                allocation.mark(position..position + 1, mark);
            }
        }
        changed
    }
}
