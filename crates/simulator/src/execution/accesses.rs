//! Loads, stores and copies. Each is checked against its object's bounds, and shown to the observers.

use ndrange_compiler::arithmetic::wrapped;
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_findings::{Sink, Verb};

use super::batch::Batch;
use super::machine::Machine;
use crate::bytecode::{Place, Site};
use crate::lanes::{Busy, Mask, Row};
use crate::memory::{Accesses, Operation};
use crate::pointer;
use crate::registers::{Bits, Register};
use crate::value::{Unset, Value};

/// The bytes that an instruction asks for, at a distance from each lane's pointer.
#[derive(Clone, Copy)]
pub struct Reach {
    pub pointer: Register,
    pub displacement: u32,
    pub bytes: u32,
    pub alignment: u32,
    pub verb: Verb,
    pub site: Site,
}

/// The lanes of an instruction that point into one object.
#[derive(Clone, Copy)]
pub struct Located {
    pub operation: Operation,
    pub inside: Mask,
    pub stray: Mask,
    reach: Reach,
}

impl Reach {
    pub fn of(Place { scalar, pointer, displacement, alignment }: Place, verb: Verb, site: Site) -> Self {
        Self { pointer, displacement, bytes: scalar.size(), alignment, verb, site }
    }
}

impl Located {
    #[inline(always)]
    pub fn accesses<'a>(&self, batch: &'a Batch) -> Accesses<'a> {
        Accesses {
            operation: self.operation,
            lanes: self.inside,
            first_item: batch.first_item,
            pointers: batch.registers.row(self.reach.pointer),
            displacement: self.reach.displacement,
        }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub fn slot_of(&self, batch: &Batch, lane: usize) -> usize {
        (batch.first_item as usize + lane) & self.slot_mask
    }

    /// Takes those of `lanes` out that point into the same object as the first, and reports the ones that leave it.
    #[inline(always)]
    pub fn locate(&mut self, batch: &Batch, reach: Reach, lanes: &mut Mask) -> Option<Located> {
        if lanes.is_empty() {
            return None;
        }
        let pointers: &Row<u64> = batch.registers.row(reach.pointer);
        let object = self.memory.number_behind(pointers[lanes.first()]);
        let described = self.memory.object(object);
        let operation =
            Operation { object, space: described.space, bytes: reach.bytes, verb: reach.verb, site: reach.site };
        // A pointer before the object, or into another, is so far from its start that one test is enough.
        let start = pointer::new(object, -i64::from(reach.displacement));
        let limit = (u64::from(described.bytes) + 1).saturating_sub(reach.bytes.into());
        let mut all_offsets = 0;
        let inside = lanes.filter(|lane| {
            let offset = pointers[lane].wrapping_sub(start);
            all_offsets |= offset as u32;
            offset < limit
        });
        let mut located = Located { operation, inside, stray: Mask::NONE, reach };
        if inside != *lanes {
            located.stray = self.report_strays(batch, reach, object, *lanes - inside);
        }
        if all_offsets & (reach.alignment - 1) != 0 {
            self.report_misaligned(&located.accesses(batch), reach.alignment);
        }
        *lanes -= inside | located.stray;
        self.prepare(&located.accesses(batch));
        Some(located)
    }

    /// What must be done before the accesses are made.
    #[inline(always)]
    pub fn prepare(&mut self, accesses: &Accesses) {
        let Operation { object, space, verb, bytes, .. } = accesses.operation;
        let allocation = &mut self.memory.allocations[object];
        if allocation.is_on_demand() {
            for lane in accesses.lanes {
                allocation.fetch(accesses.offset(lane), bytes);
            }
        } else if self.can_undo && verb != Verb::Reads && space == Space::Global {
            allocation.save(accesses.lanes.into_iter().map(|lane| accesses.offset(lane)), bytes);
        }
    }

    /// A stray read gives 0.
    #[inline(never)]
    pub fn load(&mut self, batch: &mut Batch, to: Register, from: Place, site: Site, busy: &Busy) {
        self.require_set(batch, from.pointer, busy.mask, Sink::Address, site);
        batch.registers.mark_set(to, busy.mask);
        let mut lanes = busy.mask;
        while let Some(located) = self.locate(batch, Reach::of(from, Verb::Reads, site), &mut lanes) {
            self.observe(&located.accesses(batch), Mask::NONE);
            let unset = match from.scalar {
                Scalar::Bool | Scalar::UChar => self.gather::<u32, 1>(batch, to, &located, Scalar::UChar),
                Scalar::Char => self.gather::<u32, 1>(batch, to, &located, Scalar::Char),
                Scalar::Short | Scalar::UShort | Scalar::Half => {
                    self.gather::<u32, 2>(batch, to, &located, from.scalar)
                }
                Scalar::Int | Scalar::UInt | Scalar::Float => self.gather::<u32, 4>(batch, to, &located, Scalar::UInt),
                Scalar::Long | Scalar::ULong | Scalar::Double => {
                    self.gather::<u64, 8>(batch, to, &located, Scalar::ULong)
                }
            };
            for lane in unset {
                let allocation = &self.memory.allocations[located.operation.object];
                let position = allocation.position(self.slot_of(batch, lane), located.accesses(batch).offset(lane));
                batch.registers.mark(to, Mask::of_lane(lane), allocation.load(position, from.scalar.size()).unset);
            }
            for lane in located.stray {
                batch.registers.set_bits(to, lane, 0);
            }
        }
    }

    /// Gives the lanes that have read bytes which are not set.
    #[inline(always)]
    fn gather<T: Bits, const BYTES: usize>(
        &self,
        batch: &mut Batch,
        to: Register,
        located: &Located,
        scalar: Scalar,
    ) -> Mask {
        let allocation = &self.memory.allocations[located.operation.object];
        let Reach { pointer, displacement, .. } = located.reach;
        let set = located.inside.filter(|lane| {
            let offset = (batch.registers.row::<u64>(pointer)[lane] as u32).wrapping_add(displacement);
            let position = allocation.position(self.slot_of(batch, lane), offset);
            batch.registers.row_mut(to)[lane] = T::cut(wrapped(scalar, allocation.read::<BYTES>(position)));
            allocation.is_set::<BYTES>(position)
        });
        located.inside - set
    }

    /// A stray write is dropped.
    #[inline(never)]
    pub fn store(&mut self, batch: &Batch, to: Place, from: Register, site: Site, busy: &Busy) {
        self.require_set(batch, to.pointer, busy.mask, Sink::Address, site);
        let mut lanes = busy.mask;
        while let Some(located) = self.locate(batch, Reach::of(to, Verb::Writes, site), &mut lanes) {
            let accesses = &located.accesses(batch);
            if located.operation.space == Space::Global {
                self.require_set(batch, from, located.inside, Sink::Result, site);
            }
            let changed = match to.scalar.size() {
                1 => self.scatter::<u32, 1>(batch, from, accesses),
                2 => self.scatter::<u32, 2>(batch, from, accesses),
                4 => self.scatter::<u32, 4>(batch, from, accesses),
                _ => self.scatter::<u64, 8>(batch, from, accesses),
            };
            for lane in batch.registers.unset_lanes(from) & located.inside {
                let slot = self.slot_of(batch, lane);
                let allocation = &mut self.memory.allocations[located.operation.object];
                let position = allocation.position(slot, accesses.offset(lane));
                allocation.mark(position..position + to.scalar.size() as usize, batch.registers.get(from, lane).unset);
            }
            self.observe(accesses, changed);
        }
    }

    /// Gives the lanes that have changed a byte.
    #[inline(always)]
    fn scatter<T: Bits, const BYTES: usize>(&mut self, batch: &Batch, from: Register, accesses: &Accesses) -> Mask {
        let allocation = &mut self.memory.allocations[accesses.operation.object];
        let values: &Row<T> = batch.registers.row(from);
        accesses.lanes.filter(|lane| {
            let slot = (batch.first_item as usize + lane) & self.slot_mask;
            allocation.write::<BYTES>(allocation.position(slot, accesses.offset(lane)), values[lane].into())
        })
    }

    /// Copies an array or a struct from one pointer to another. A stray source gives zeros.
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
        let mut bytes = vec![0; ty.size() as usize];
        let mut lanes = busy.mask;
        while let Some(source) = self.locate(batch, reach(from, Verb::Reads), &mut lanes) {
            self.observe(&source.accesses(batch), Mask::NONE);
            let mut readers = source.inside | source.stray;
            while let Some(target) = self.locate(batch, reach(to, Verb::Writes), &mut readers) {
                let changed =
                    target.inside.filter(|lane| self.copy_in_lane(batch, lane, [&target, &source], ty, &mut bytes));
                self.observe(&target.accesses(batch), changed);
            }
        }
    }

    /// Says whether any byte changed. `bytes` is only room for the value.
    #[inline(always)]
    fn copy_in_lane(
        &mut self,
        batch: &Batch,
        lane: usize,
        [target, source]: [&Located; 2],
        ty: &Type,
        bytes: &mut [u8],
    ) -> bool {
        let slot = self.slot_of(batch, lane);
        let mut marks = Vec::new();
        if source.stray.has(lane) {
            bytes.fill(0);
        } else {
            let allocation = &self.memory.allocations[source.operation.object];
            let start = allocation.position(slot, source.accesses(batch).offset(lane));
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
        let start = allocation.position(slot, target.accesses(batch).offset(lane));
        let changed = allocation.write_all(start, bytes);
        for (position, mark) in (start..).zip(marks) {
            if mark != Unset::NONE {
                allocation.mark(position..position + 1, mark);
            }
        }
        changed
    }

    /// Shows accesses to all that watch the run. `changed` has the lanes that left other bytes than they found.
    #[inline(always)]
    pub fn observe(&mut self, accesses: &Accesses, changed: Mask) {
        if accesses.operation.space != Space::Private && !accesses.lanes.is_empty() {
            self.observe_shared(accesses, changed);
        }
    }

    #[inline(never)]
    fn observe_shared(&mut self, accesses: &Accesses, changed: Mask) {
        let Operation { space, verb, .. } = accesses.operation;
        self.running.busy_lanes |= accesses.lanes;
        if verb != Verb::Reads && space == Space::Global {
            self.activity.note_writes(accesses.lanes.count(), !changed.is_empty());
        }
        if self.race_checker.as_mut().is_some_and(|checker| checker.note(accesses)) {
            self.report_races(accesses, changed);
        }
        if let Some(survey) = &mut self.survey
            && let Some(group) = &self.group
        {
            survey.note(accesses, group.number);
        }
        if let Some(events) = &mut self.events {
            events.access(&accesses.of_lane(accesses.lanes.first()), &self.memory);
        }
    }
}
