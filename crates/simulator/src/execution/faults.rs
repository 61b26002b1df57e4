//! Checks that the interpreter makes as it runs, and the reports of what they find.

use std::rc::Rc;

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::types::Scalar;
use ndrange_findings::{Fault, Race, Sink, Verb};

use super::machine::Machine;
use crate::bytecode::Site;
use crate::item::RunningItem;
use crate::memory::StrayAccess;
use crate::pointer::NULL_OBJECT;
use crate::value::{Unset, Value};

impl Machine<'_> {
    /// The finding stands on the instruction's line. The work-item goes on.
    pub fn report_fault(&mut self, fault: Fault, site: Site, item: &RunningItem) {
        self.result.report(self.code.lines[site], fault, 1, &[item.global_id]);
    }

    #[inline(always)]
    pub fn check_divisor(&mut self, operator: Binary, scalar: Scalar, right: Value, site: Site, item: &RunningItem) {
        if right.bits == 0 && operator.divides() && !scalar.is_float() {
            self.report_fault(Fault::DivisionByZero, site, item);
        }
    }

    /// An index that was never set is left for the access to report.
    #[inline(always)]
    pub fn check_index(&mut self, array: &Rc<str>, index: Value, length: u32, site: Site, item: &RunningItem) {
        if index.bits as u32 >= length && index.is_set() && self.is_checking {
            let fault = Fault::BeyondInnerArray { array: array.clone(), index: (index.bits as i32).into(), length };
            self.report_fault(fault, site, item);
        }
    }

    #[inline(always)]
    pub fn require_set(&mut self, unset: Unset, sink: Sink, site: Site, item: &RunningItem) {
        if unset != Unset::NONE && self.is_checking {
            self.report_unset(unset, sink, site, item);
        }
    }

    #[cold]
    fn report_unset(&mut self, unset: Unset, sink: Sink, site: Site, item: &RunningItem) {
        let origin = &self.code.origins[unset.origin()];
        let index = if origin.is_array { unset.index() } else { None };
        let fault =
            Fault::Uninitialized { source: origin.source.clone(), index, in_local_memory: origin.is_local, sink };
        self.report_fault(fault, site, item);
    }

    #[cold]
    pub fn report_stray(&mut self, stray: StrayAccess, verb: Verb, site: Site, item: &RunningItem) {
        let writes = verb != Verb::Reads;
        self.activity.note_access(item.index, writes, true);
        self.activity.note_stray(stray.object, stray.offset, item.index);
        let fault = match self.memory.objects().nth(stray.object) {
            Some(object) if stray.object != NULL_OBJECT => Fault::OutOfBounds {
                buffer: object.name.clone(),
                index: stray.offset.div_euclid(object.element_bytes.into()),
                length: object.length(),
                writes,
            },
            _ => Fault::NullPointer,
        };
        self.report_fault(fault, site, item);
    }

    /// A race stands at the later of its two lines.
    #[cold]
    pub fn report_race(&mut self, race: Race) {
        let line = race.earlier.line.max(race.later.line);
        let items = [race.earlier.item, race.later.item];
        self.result.report(line, Fault::Race(race), 1, &items);
    }
}
