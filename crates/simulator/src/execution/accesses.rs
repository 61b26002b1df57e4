//! Loads, stores, copies and atomics. Each is checked against its object's bounds, and shown to the observers.

use ndrange_compiler::arithmetic::{Binary, binary, wrapped};
use ndrange_compiler::ir::Atomic;
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_findings::{Sink, Verb};

use super::machine::Machine;
use super::registers::Registers;
use crate::bytecode::{AtomicCall, Site};
use crate::item::RunningItem;
use crate::memory::Access;
use crate::value::Value;

impl Machine<'_> {
    /// A stray read gives 0.
    #[inline(always)]
    pub fn load(&mut self, pointer: Value, displacement: u32, bytes: u32, site: Site, item: &RunningItem) -> Value {
        let Some(access) = self.checked_access(pointer, displacement, bytes, Verb::Reads, site, item) else {
            return Value::default();
        };
        self.observe(&access, false, item);
        self.memory.load(&access)
    }

    /// A stray write is dropped.
    #[inline(always)]
    pub fn store(
        &mut self,
        pointer: Value,
        displacement: u32,
        bytes: u32,
        value: Value,
        site: Site,
        item: &RunningItem,
    ) {
        if let Some(access) = self.checked_access(pointer, displacement, bytes, Verb::Writes, site, item) {
            self.write(&access, value, item);
        }
    }

    /// Copies an array or a struct from one pointer to another.
    pub fn copy(&mut self, to: Value, from: Value, ty: &Type, site: Site, item: &RunningItem) {
        let source = self.checked_access(from, 0, ty.size(), Verb::Reads, site, item);
        if let Some(source) = &source {
            self.observe(source, false, item);
        }
        let Some(target) = self.checked_access(to, 0, ty.size(), Verb::Writes, site, item) else { return };
        if let Some(source) = &source
            && target.space == Space::Global
        {
            self.require_set(self.memory.unset_member(source, ty), Sink::Result, site, item);
        }
        let changed = self.memory.copy(&target, source.as_ref());
        self.observe(&target, changed, item);
    }

    /// Gives the old value. A stray atomic gives 0.
    #[inline(always)]
    pub fn atomic(&mut self, call: AtomicCall, registers: &Registers, site: Site, item: &RunningItem) -> Value {
        let AtomicCall { operation, scalar, pointer, operand, replacement, .. } = call;
        let Some(access) = self.checked_access(registers[pointer], 0, scalar.size(), Verb::Updates, site, item) else {
            return Value::default();
        };
        let stored = self.memory.load(&access);
        let old = stored.with_bits(wrapped(scalar, stored.bits));
        self.write(&access, updated(operation, scalar, old, registers[operand], registers[replacement]), item);
        old
    }

    /// Gives `None`, after a report, if the bytes are not within the pointer's object.
    #[inline(always)]
    fn checked_access(
        &mut self,
        pointer: Value,
        displacement: u32,
        bytes: u32,
        verb: Verb,
        site: Site,
        item: &RunningItem,
    ) -> Option<Access> {
        self.require_set(pointer.unset, Sink::Address, site, item);
        match self.memory.locate(pointer.bits, displacement, bytes) {
            Ok(access) => Some(Access { verb, site, ..access }),
            // An address that was never set has just been reported, and one mistake gets one finding.
            Err(_) if self.is_checking && !pointer.is_set() => None,
            Err(stray) => {
                self.report_stray(stray, verb, site, item);
                None
            }
        }
    }

    #[inline(always)]
    fn write(&mut self, access: &Access, value: Value, item: &RunningItem) {
        if access.space == Space::Global {
            self.require_set(value.unset, Sink::Result, access.site, item);
        }
        let changed = self.memory.store(access, value);
        self.observe(access, changed, item);
    }

    /// Shows an access to all that watch the run. `changed` says whether it left other bytes than it found.
    #[inline(always)]
    pub fn observe(&mut self, access: &Access, changed: bool, item: &RunningItem) {
        if access.space == Space::Private {
            return;
        }
        let writes_global_memory = access.verb != Verb::Reads && access.space == Space::Global;
        self.activity.note_access(item.index, writes_global_memory, changed);
        if let Some(checker) = &mut self.race_checker
            && let Some(conflict) = checker.note(access, item.index)
        {
            let race = checker.describe(conflict, access, changed, item, &self.memory);
            self.report_race(race);
        }
        if let Some(events) = &mut self.events {
            events.access(access, &self.memory);
        }
    }
}

/// What an atomic leaves in memory.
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
