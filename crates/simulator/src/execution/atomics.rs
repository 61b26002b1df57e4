//! Atomics. The lanes of an instruction make theirs one after another, from the lowest up.

use ndrange_compiler::arithmetic::{Binary, binary, wrapped};
use ndrange_compiler::ir::Atomic;
use ndrange_compiler::types::{Scalar, Space};
use ndrange_findings::{Fault, Sink, Verb};

use super::accesses::{Located, Reach};
use super::batch::Batch;
use super::machine::{Machine, Scratch};
use crate::bytecode::{AtomicCall, Place, Site};
use crate::lanes::{Busy, Mask};
use crate::value::Value;

impl Machine<'_> {
    /// A stray atomic gives 0.
    #[inline(never)]
    pub fn atomic(&mut self, batch: &mut Batch, call: &AtomicCall, site: Site, busy: &Busy) {
        self.require_set(batch, call.place.pointer, busy.mask, Sink::Address, site);
        if call.shows_order() {
            self.order_has_mattered |= busy.first < self.running.last_ordered_lane;
            self.running.last_ordered_lane = busy.mask.last();
        }
        let mut lanes = busy.mask;
        while let Some(located) = self.locate(batch, Reach::of(call.place, Verb::Updates, site), &mut lanes) {
            let changed = self
                .update_words(batch, call, &located)
                .unwrap_or_else(|| located.inside.filter(|lane| self.update(batch, call, &located, lane)));
            if located.operation.space == Space::Private {
                for lane in located.inside {
                    let variable = self.memory.object(located.operation.object).name.clone();
                    self.report_fault(Fault::PrivateAtomic { variable }, site, batch.first_item + lane as u32);
                }
            }
            for lane in located.stray {
                batch.registers.set(call.to, lane, Value::default());
            }
            self.observe(&located.accesses(batch), changed);
            if let Some(checker) = &mut self.race_checker {
                checker.note_atomics(&located.accesses(batch), call);
            }
            if !changed.is_empty() {
                self.running.idle_atomics = 0;
            } else if call.is_result_used {
                self.running.idle_atomics = self.running.idle_atomics.saturating_add(1);
            }
        }
    }

    /// The commonest atomics: those on words that are all set. It gives the lanes that changed theirs.
    fn update_words(&mut self, batch: &mut Batch, call: &AtomicCall, located: &Located) -> Option<Mask> {
        let AtomicCall { operation, place: Place { scalar, .. }, .. } = *call;
        let lanes = located.inside;
        let Scratch { positions, changed, words: results } = &mut *self.scratch;
        let allocation = &mut self.memory.allocations[located.operation.object];
        let unset = batch.registers.unset_lanes(call.operand) | batch.registers.unset_lanes(call.replacement);
        if scalar.size() != 4 || !(unset & lanes).is_empty() || !allocation.are_set::<4>(positions, lanes) {
            return None;
        }
        let operands = batch.registers.row::<u32>(call.operand);
        let replacements = batch.registers.row::<u32>(call.replacement);
        let is_count = operation == Atomic::Combine(Binary::Add) && !scalar.is_float();
        allocation.scatter::<4>(positions, lanes, changed, |lane, old| {
            results[lane] = old as u32;
            let value = |bits: u64| Value::new(wrapped(scalar, bits));
            if is_count {
                old + u64::from(operands[lane])
            } else {
                updated(operation, scalar, value(old), value(operands[lane].into()), value(replacements[lane].into()))
                    .bits
            }
        });
        batch.registers.set_lanes(call.to, results, lanes);
        batch.registers.mark_set(call.to, lanes);
        Some(lanes.flagged_in(changed))
    }

    /// Any atomic, in one lane. Says whether the bytes changed.
    fn update(&mut self, batch: &mut Batch, call: &AtomicCall, located: &Located, lane: usize) -> bool {
        let scalar = call.place.scalar;
        let allocation = &mut self.memory.allocations[located.operation.object];
        let position = self.scratch.positions[lane] as usize;
        let stored = allocation.load(position, scalar.size());
        let old = stored.with_bits(wrapped(scalar, stored.bits));
        let operand = batch.registers.get(call.operand, lane);
        let replacement =
            if call.operand == call.replacement { operand } else { batch.registers.get(call.replacement, lane) };
        let new = updated(call.operation, scalar, old, operand, replacement);
        let changed = allocation.store(position, scalar.size(), new);
        if located.operation.space == Space::Global {
            self.require_value_set(new, Sink::Result, located.operation.site, batch.first_item + lane as u32);
        }
        if call.is_result_used {
            batch.registers.set(call.to, lane, old);
        }
        changed
    }
}

/// What an atomic leaves in memory.
#[inline(never)]
fn updated(operation: Atomic, scalar: Scalar, old: Value, operand: Value, replacement: Value) -> Value {
    let replaced_if = |comparison| {
        let is_replaced = binary(comparison, scalar, operand.bits, old.bits) != 0;
        if is_replaced { replacement } else { old }
    };
    let new = match operation {
        Atomic::Exchange => return operand,
        Atomic::Combine(operator) => Value::new(binary(operator, scalar, old.bits, operand.bits)),
        Atomic::Min => replaced_if(Binary::Less),
        Atomic::Max => replaced_if(Binary::Greater),
        Atomic::CompareExchange => replaced_if(Binary::Equal),
        Atomic::IncrementTo if old.bits >= operand.bits => Value::new(0),
        Atomic::IncrementTo => Value::new(old.bits + 1),
        Atomic::DecrementFrom if old.bits == 0 || old.bits > operand.bits => operand,
        Atomic::DecrementFrom => Value::new(old.bits - 1),
    };
    new.depending_on(old).depending_on(operand)
}
