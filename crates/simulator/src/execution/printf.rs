//! Carries out `printf`. The text is kept by lane for a while, so that it comes in one order in lockstep as one by one.

use ndrange_compiler::printf::{self, Printed};
use ndrange_findings::Sink;

use super::batch::Batch;
use super::machine::Machine;
use crate::bytecode::{PrintCall, Site};
use crate::lanes::{LANES, Mask};
use crate::value::Value;

impl Machine<'_> {
    #[inline(never)]
    pub fn print(&mut self, batch: &Batch, call: &PrintCall, site: Site, lanes: Mask) {
        self.running.printed.resize(LANES, String::new());
        for lane in lanes {
            let mut all = Value::default();
            for &register in call.arguments.iter().flat_map(|(_, components)| components) {
                all = all.depending_on(batch.registers.get(register, lane));
            }
            self.require_value_set(all, Sink::Result, site, batch.first_item + lane as u32);
            if !printf::is_full(self.result.printed.len() + self.running.printed[lane].len()) {
                let text = printf::formatted(&call.format, &self.printed_arguments(batch, call, lane));
                self.running.printed[lane].push_str(&text.unwrap_or_default());
            }
        }
    }

    fn printed_arguments(&self, batch: &Batch, call: &PrintCall, lane: usize) -> Vec<Printed> {
        let mut arguments = Vec::new();
        for (ty, components) in &call.arguments {
            let bits = Vec::from_iter(components.iter().map(|&register| batch.registers.bits(register, lane)));
            arguments.push(match ty.scalar() {
                Some(scalar) => Printed::Numbers(scalar, bits),
                None => Printed::Pointer {
                    address: self.memory.address_of(bits[0]),
                    string: Some(self.memory.string(bits[0], self.slot_of(batch, lane))),
                },
            });
        }
        arguments
    }

    /// For when lanes have met, or have all come to a barrier or their end.
    pub fn flush_printed(&mut self) {
        for text in self.running.printed.drain(..) {
            printf::append(&mut self.result.printed, &text);
        }
    }
}
