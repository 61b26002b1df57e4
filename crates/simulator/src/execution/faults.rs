//! Checks that the interpreter makes as it runs, and the reports of what they find.
//!
//! A work-item is known here by its local index in the running group.

use std::rc::Rc;

use ndrange_compiler::arithmetic::{overflows, real};
use ndrange_findings::{Doubt, Fault, Sink, Verb, Warning};

use super::accesses::Reach;
use super::batch::Batch;
use super::machine::Machine;
use crate::bytecode::{Formula, Site};
use crate::lanes::{Busy, Mask};
use crate::memory::Accesses;
use crate::pointer::{self, NULL_OBJECT};
use crate::registers::Register;
use crate::value::Value;

impl Machine<'_> {
    /// The finding stands on the instruction's line. The work-item goes on.
    #[cold]
    pub fn report_fault(&mut self, fault: Fault, site: Site, item: u32) {
        self.order_has_mattered = true;
        let global_id = self.running_group().item(item).global_id;
        self.result.report(self.code.lines[site], fault, 1, &[global_id]);
    }

    #[inline(always)]
    pub fn check_inputs(&mut self, formula: Formula, inputs: &[u64], is_set: bool, site: Site, item: u32) {
        match formula {
            Formula::Binary(operator, scalar) if operator.divides() && !scalar.is_float() && inputs[1] == 0 => {
                self.report_fault(Fault::DivisionByZero, site, item);
            }
            // A value that was never set gets its finding where it does harm, and one mistake gets one finding.
            _ if !is_set => {}
            Formula::Binary(operator, scalar) if operator.shifts_all_out(scalar, inputs[1]) => {
                self.warn(Doubt::WideShift { count: inputs[1] as i64, bits: 8 * scalar.size() }, site, item);
            }
            Formula::Convert { source, target, how } if overflows(source, target, how, inputs[0]) => {
                let value = real(source, inputs[0]).to_bits();
                self.report_fault(Fault::ConversionOverflow { value, to: target }, site, item);
            }
            _ => {}
        }
    }

    #[cold]
    pub fn warn(&mut self, doubt: Doubt, site: Site, item: u32) {
        let item = self.running_group().item(item).global_id;
        self.result.warn(Warning { line: self.code.lines[site], doubt, item });
    }

    /// Reports the lanes whose access does not start at a multiple of `alignment`. They still make it.
    #[cold]
    pub fn report_misaligned(&mut self, accesses: &Accesses, alignment: u32) {
        for lane in accesses.lanes.filter(|lane| !accesses.offset(lane).is_multiple_of(alignment)) {
            let buffer = self.memory.object(accesses.operation.object).name.clone();
            let fault = Fault::Misaligned { buffer, byte: accesses.offset(lane), alignment };
            self.report_fault(fault, accesses.operation.site, accesses.first_item + lane as u32);
        }
    }

    /// An index that was never set is left for the access to report.
    pub fn check_index(
        &mut self,
        batch: &Batch,
        array: &Rc<str>,
        index: Register,
        length: u32,
        site: Site,
        busy: &Busy,
    ) {
        if !self.is_checking {
            return;
        }
        let registers = &batch.registers;
        let beyond = if registers.is_long(index) {
            busy.mask.filter(|lane| registers.bits(index, lane) >= length.into())
        } else {
            registers.lanes_where(index, busy, |index: u32| index >= length)
        };
        for lane in beyond - registers.unset_lanes(index) {
            let bits = registers.bits(index, lane);
            let index = if registers.is_long(index) { bits as i64 } else { (bits as i32).into() };
            let fault = Fault::BeyondInnerArray { array: array.clone(), index, length };
            self.report_fault(fault, site, batch.first_item + lane as u32);
        }
    }

    #[inline(always)]
    pub fn require_set(&mut self, batch: &Batch, register: Register, lanes: Mask, sink: Sink, site: Site) {
        let unset = batch.registers.unset_lanes(register) & lanes;
        if !unset.is_empty() && self.is_checking {
            self.report_unset_lanes(batch, register, unset, sink, site);
        }
    }

    #[cold]
    fn report_unset_lanes(&mut self, batch: &Batch, register: Register, lanes: Mask, sink: Sink, site: Site) {
        for lane in lanes {
            self.report_unset(batch.registers.get(register, lane), sink, site, batch.first_item + lane as u32);
        }
    }

    #[inline(always)]
    pub fn require_value_set(&mut self, value: Value, sink: Sink, site: Site, item: u32) {
        if !value.is_set() && self.is_checking {
            self.report_unset(value, sink, site, item);
        }
    }

    #[cold]
    fn report_unset(&mut self, Value { unset, .. }: Value, sink: Sink, site: Site, item: u32) {
        let origin = &self.code.origins[unset.origin()];
        let index = if origin.is_array { unset.index() } else { None };
        let fault =
            Fault::Uninitialized { source: origin.source.clone(), index, in_local_memory: origin.is_local, sink };
        self.report_fault(fault, site, item);
    }

    /// None of `lanes` lies within the object. It reports and gives those that point to it all the same.
    #[cold]
    pub fn report_strays(&mut self, batch: &Batch, reach: Reach, object: usize, lanes: Mask) -> Mask {
        let pointers = batch.registers.row::<u64>(reach.pointer);
        let strays = lanes.filter(|lane| self.memory.number_behind(pointers[lane]) == object);
        // An address that was never set has just been reported, and one mistake gets one finding.
        let reported = if self.is_checking { batch.registers.unset_lanes(reach.pointer) } else { Mask::NONE };
        let writes = reach.verb != Verb::Reads;
        for lane in strays - reported {
            let item = batch.first_item + lane as u32;
            let offset = pointer::offset_of(pointers[lane]) + i64::from(reach.displacement);
            let group = self.running_group();
            self.activity.note_stray(object, offset, group.number == 0 && item == 0);
            self.running.busy_lanes |= Mask::of_lane(lane);
            self.activity.note_writes(writes.into(), writes);
            let described = self.memory.object(object);
            let fault = match object {
                NULL_OBJECT => Fault::NullPointer,
                _ => Fault::OutOfBounds {
                    buffer: described.name.clone(),
                    index: offset.div_euclid(described.element_bytes.into()),
                    length: described.length(),
                    writes,
                },
            };
            self.report_fault(fault, reach.site, item);
        }
        strays
    }

    /// For those that the race checker has just noted. A race stands at the later of its two lines.
    #[cold]
    pub fn report_races(&mut self, accesses: &Accesses, changed: Mask) {
        self.order_has_mattered = true;
        let Some(checker) = &mut self.race_checker else { return };
        for race in checker.describe(accesses, changed, &self.memory) {
            let line = race.earlier.line.max(race.later.line);
            let items = [race.earlier.item, race.later.item];
            self.result.report(line, Fault::Race(race), 1, &items);
        }
    }
}
