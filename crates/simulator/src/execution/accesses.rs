//! Loads and stores. Each is checked against its object's bounds, and shown to the observers.

use ndrange_compiler::types::{Scalar, Space};
use ndrange_findings::{Sink, Verb};

use super::batch::Batch;
use super::machine::{Machine, Scratch};
use crate::bytecode::{Place, Site};
use crate::lanes::{Busy, Mask, Row};
use crate::memory::{Accesses, Operation};
use crate::pointer;
use crate::registers::{Bits, Register};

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
    all_offsets: u32,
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
            all_offsets: self.all_offsets,
        }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub fn slot_of(&self, batch: &Batch, lane: usize) -> usize {
        (batch.first_item as usize + lane) & self.slot_mask
    }

    /// Takes those of `lanes` out that point into the same object as the first, and reports the ones that leave it.
    /// It leaves the positions of the others in `scratch`.
    #[inline(never)]
    pub fn locate(&mut self, batch: &Batch, reach: Reach, lanes: &mut Mask) -> Option<Located> {
        if lanes.is_empty() {
            return None;
        }
        let pointers: &Row<u64> = batch.registers.row(reach.pointer);
        let object = self.memory.number_behind(pointers[lanes.first()]);
        let described = self.memory.object(object);
        let operation =
            Operation { object, space: described.space, bytes: reach.bytes, verb: reach.verb, site: reach.site };
        // A pointer before the object, or into another, is far from its start. One of the two terms is then negative.
        let start = pointer::new(object, -i64::from(reach.displacement));
        let last = u64::from(described.bytes).wrapping_sub(reach.bytes.into());
        let outside = |offset: u64| offset | last.wrapping_sub(offset);
        let positions = &mut self.scratch.positions;
        let mut all_offsets = 0;
        let mut any_outside = 0;
        lanes.visit(|lane| {
            let offset = pointers[lane].wrapping_sub(start);
            positions[lane] = offset as u32;
            all_offsets |= offset;
            any_outside |= outside(offset);
        });
        let mut located =
            Located { operation, inside: *lanes, stray: Mask::NONE, reach, all_offsets: all_offsets as u32 };
        if (any_outside as i64) < 0 {
            located.inside = lanes.filter(|lane| outside(pointers[lane].wrapping_sub(start)) as i64 >= 0);
            located.all_offsets = located.inside.into_iter().fold(0, |all, lane| all | positions[lane]);
            located.stray = self.report_strays(batch, reach, object, *lanes - located.inside);
        }
        if located.all_offsets & (reach.alignment - 1) != 0 {
            self.report_misaligned(&located.accesses(batch), reach.alignment);
        }
        *lanes -= located.inside | located.stray;
        self.prepare(&located.accesses(batch));
        let allocation = &self.memory.allocations[object];
        allocation.place(&mut self.scratch.positions, located.inside, batch.first_item, self.slot_mask as u32);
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
            let are_set = match from.scalar {
                Scalar::Bool | Scalar::UChar | Scalar::Char => self.gather::<u32, 1>(batch, to, &located, from.scalar),
                Scalar::Short | Scalar::UShort | Scalar::Half => {
                    self.gather::<u32, 2>(batch, to, &located, from.scalar)
                }
                Scalar::Int | Scalar::UInt | Scalar::Float => self.gather::<u32, 4>(batch, to, &located, Scalar::UInt),
                Scalar::Long | Scalar::ULong | Scalar::Double => {
                    self.gather::<u64, 8>(batch, to, &located, Scalar::ULong)
                }
            };
            if !are_set {
                let allocation = &self.memory.allocations[located.operation.object];
                for lane in located.inside {
                    let value = allocation.load(self.scratch.positions[lane] as usize, from.scalar.size());
                    batch.registers.mark(to, Mask::of_lane(lane), value.unset);
                }
            }
            for lane in located.stray {
                batch.registers.set_bits(to, lane, 0);
            }
        }
    }

    /// Says whether all that it has read is set.
    #[inline(always)]
    fn gather<T: Bits, const BYTES: usize>(
        &self,
        batch: &mut Batch,
        to: Register,
        located: &Located,
        scalar: Scalar,
    ) -> bool {
        let allocation = &self.memory.allocations[located.operation.object];
        let values = batch.registers.row_mut::<T>(to);
        let sign_bits = if scalar.is_signed() { 64 - 8 * BYTES } else { 0 };
        allocation.gather::<BYTES>(&self.scratch.positions, located.inside, |lane, bits| {
            values[lane] = T::cut(((bits << sign_bits) as i64 >> sign_bits) as u64);
        });
        allocation.are_set::<BYTES>(&self.scratch.positions, located.inside)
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
            match to.scalar.size() {
                1 => self.scatter::<u32, 1>(batch, from, &located),
                2 => self.scatter::<u32, 2>(batch, from, &located),
                4 => self.scatter::<u32, 4>(batch, from, &located),
                _ => self.scatter::<u64, 8>(batch, from, &located),
            }
            for lane in batch.registers.unset_lanes(from) & located.inside {
                let position = self.scratch.positions[lane] as usize;
                let unset = batch.registers.get(from, lane).unset;
                self.memory.allocations[located.operation.object]
                    .mark(position..position + to.scalar.size() as usize, unset);
            }
            self.observe_writes(accesses);
        }
    }

    #[inline(always)]
    fn scatter<T: Bits, const BYTES: usize>(&mut self, batch: &Batch, from: Register, located: &Located) {
        let Scratch { positions, changed, .. } = &mut *self.scratch;
        let values: &Row<T> = batch.registers.row(from);
        let allocation = &mut self.memory.allocations[located.operation.object];
        allocation.scatter::<BYTES>(positions, located.inside, changed, |lane, _| values[lane].into());
    }

    /// As `observe`, where `scratch` says which lanes changed a byte.
    #[inline(always)]
    pub fn observe_writes(&mut self, accesses: &Accesses) {
        if accesses.operation.space != Space::Private {
            self.observe(accesses, accesses.lanes.flagged_in(&self.scratch.changed));
        }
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
