//! Executes instructions for the lanes of one track. A simulation spends nearly all of its time in this loop.

use ndrange_findings::{Fault, Sink};

use super::batch::{Batch, Order, Track};
use super::machine::Machine;
use crate::bytecode::{Formula, Op, Site};
use crate::formulas::MAX_INPUTS;
use crate::lanes::{Busy, Mask, Row};
use crate::limits::Halt;
use crate::registers::{Operands, Register};
use crate::value::{Unset, Value};

/// The interpreter returns after so many turns of loops, because a browser switches to its optimised code only at a call.
const TURNS_PER_STRETCH: u32 = 1 << 14;
/// Lanes whose loop has read so many atomics without changing anything may be waiting for another lane.
const IDLE_ATOMICS_OF_A_SPIN: u32 = 16;
/// Copying or clearing so many bytes counts as one step.
const BYTES_PER_STEP: u64 = 256;
/// A turn of a loop counts as one step, and one more for each so many instructions in the loop.
const INSTRUCTIONS_PER_STEP: u64 = 64;

impl Machine<'_> {
    /// Runs until the lanes wait, end, or give way to others. After a halt, those that caused it run no more.
    pub fn resume(&mut self, batch: &mut Batch, mut track: Track) -> Result<(), Halt> {
        while let Some(unfinished) = self.run_stretch(batch, track)? {
            track = unfinished;
            // So long a loop may be waiting for a lane that comes later in the code. The counts must not show that.
            if self.may_leave_lockstep() && batch.has_others() {
                if self.order_has_mattered {
                    self.leave_lockstep();
                }
                batch.spinning.push(track);
                break;
            }
        }
        Ok(())
    }

    /// The counts are those of lanes in lockstep.
    fn may_leave_lockstep(&self) -> bool {
        self.order == Order::Lockstep && self.cost_counter.is_none()
    }

    /// For lanes that wait for each other or compete, which in lockstep takes as many turns as there are lanes.
    /// They go one by one up to the next barrier.
    fn leave_lockstep(&mut self) {
        self.order = Order::OneByOne;
        self.order_has_mattered = true;
    }

    /// Gives the lanes that are still running at the end of the stretch, if any are.
    #[inline(never)]
    fn run_stretch(&mut self, batch: &mut Batch, track: Track) -> Result<Option<Track>, Halt> {
        let code = self.code;
        let mut busy = Busy::new(track.lanes);
        let mut next = track.site;
        let mut meeting = batch.next_meeting(self.order);
        let mut turns = 0;
        while next != meeting {
            let site = next;
            next += 1;
            let target = match code.ops[site] {
                Op::Jump { label } => code.site_of(label),
                Op::JumpIfZero { condition, label } => {
                    let jumping = self.lanes_that_fail(batch, condition, site, &busy);
                    if jumping.is_empty() {
                        continue;
                    }
                    if jumping != busy.mask {
                        batch.make_ready(code, Track { site: code.site_of(label), lanes: jumping });
                        meeting = batch.next_meeting(self.order);
                        busy = Busy::new(busy.mask - jumping);
                        continue;
                    }
                    code.site_of(label)
                }
                Op::Call { label, link } => {
                    self.spend(1, site, &busy)?;
                    batch.registers.fill(link, &busy, Value::new(next as u64));
                    code.site_of(label)
                }
                Op::Return { link } => {
                    let mut lanes = busy.mask;
                    match batch.registers.take_alike(link, &mut lanes) {
                        Some((way_back, _)) if lanes.is_empty() => way_back as Site,
                        _ => {
                            self.part_at_return(batch, link, busy.mask);
                            return Ok(None);
                        }
                    }
                }
                Op::Barrier { .. } | Op::Warp(_) | Op::End => {
                    self.stop(batch, site, &busy)?;
                    return Ok(None);
                }
                Op::Atomic(ref call) if busy.count > 1 && call.may_be_tried_again() && self.may_leave_lockstep() => {
                    self.leave_lockstep();
                    next = site;
                    break;
                }
                ref op => {
                    self.execute(batch, op, site, &busy)?;
                    continue;
                }
            };
            next = target;
            if target <= site && matches!(code.ops[site], Op::Jump { .. }) {
                self.spend(1 + (site + 1 - target) as u64 / INSTRUCTIONS_PER_STEP, site, &busy)?;
                turns += 1;
                if self.running.idle_atomics >= IDLE_ATOMICS_OF_A_SPIN && batch.has_others() {
                    self.running.idle_atomics = 0;
                    if self.may_leave_lockstep() {
                        self.leave_lockstep();
                    }
                    batch.spinning.push(Track { site: next, lanes: busy.mask });
                    return Ok(None);
                }
                if turns == TURNS_PER_STRETCH {
                    return Ok(Some(Track { site: next, lanes: busy.mask }));
                }
            }
            if batch.has_earlier_than(code, next, self.order) {
                break;
            }
        }
        batch.make_ready(code, Track { site: next, lanes: busy.mask });
        Ok(None)
    }

    /// For an instruction after which the same lanes go on to the next.
    #[inline(always)]
    fn execute(&mut self, batch: &mut Batch, op: &Op, site: Site, busy: &Busy) -> Result<(), Halt> {
        match *op {
            Op::Move { to, from } => batch.registers.copy(to, from, busy),
            Op::Compute { formula, ref operands, routine } => {
                let registers = &mut batch.registers;
                let mut unset = Mask::NONE;
                for &input in &operands.inputs {
                    unset |= registers.unset_lanes(input);
                }
                let is_set = (unset & busy.mask).is_empty();
                if is_set && routine.is_some_and(|routine| routine(registers, operands, busy)) {
                    registers.mark_set(operands.to, busy.mask);
                } else {
                    self.compute_each(batch, formula, operands, is_set, site, busy.mask);
                }
            }
            Op::WorkItem { query, to, axis } => self.answer(batch, query, to, axis, busy.mask),
            Op::ObjectSize { to, pointer } => {
                let object = self.memory.object_behind(batch.registers.bits(pointer, busy.first));
                batch.registers.fill(to, busy, Value::new(object.bytes.into()));
            }
            Op::AddressOf { to, pointer, is_stored: false } => {
                map_values(batch, to, pointer, busy, &mut |bits| self.memory.address_of(bits));
            }
            Op::AddressOf { to, pointer, is_stored: true } => {
                map_values(batch, to, pointer, busy, &mut |bits| self.memory.stored_form(bits));
            }
            Op::PointerTo { to, address } => {
                map_values(batch, to, address, busy, &mut |bits| self.memory.pointer_to(bits));
            }

            Op::Load { to, from } => self.load(batch, to, from, site, busy),
            Op::Store { to, from } => self.store(batch, to, from, site, busy),
            Op::Copy { to, from, ref ty, alignment } => {
                self.spend(u64::from(ty.size()) / BYTES_PER_STEP, site, busy)?;
                self.copy(batch, [to, from], ty, alignment, site, busy);
            }
            Op::Reset { pointer, zeros } => self.reset(batch, pointer, zeros, site, busy)?,
            Op::Atomic(ref call) => self.atomic(batch, call, site, busy),
            Op::Image(ref call) => self.use_image(batch, call, site, busy.mask),
            Op::Print(ref call) => self.print(batch, call, site, busy.mask),

            Op::Fence(fence) => {
                if let Some(checker) = &mut self.race_checker {
                    checker.clock.pass_fence(batch.first_item, busy.mask, fence);
                }
            }
            Op::GoPastBarrier(statement) => count_up(&mut batch.gone_past_barriers[statement as usize], busy.mask),
            Op::GoPastWarpOperation => count_up(&mut batch.gone_past_warp_operations, busy.mask),

            Op::CheckIndex { ref array, index, length } => self.check_index(batch, array, index, length, site, busy),
            Op::FailAssertion => {
                for lane in busy.mask {
                    self.report_fault(Fault::FailedAssertion, site, batch.first_item + lane as u32);
                }
            }
            Op::Line { .. } => self.show_moment(batch, site, busy),
            Op::EnterBlock { block } => {
                if let Some(counter) = &mut self.cost_counter {
                    counter.enter_block(block, batch.first_item, busy.mask);
                }
            }
            Op::Probe { probe, value } => {
                if let Some(counter) = &mut self.cost_counter {
                    counter.probe(self.code.lines[site], probe, &batch.registers, value, batch.first_item, busy.mask);
                }
            }
            _ => unreachable!("`run_stretch` has the instructions that change which lanes run where"),
        }
        Ok(())
    }

    /// Any formula, one lane at a time, with the faults that it can have.
    #[inline(never)]
    fn compute_each(
        &mut self,
        batch: &mut Batch,
        formula: Formula,
        operands: &Operands,
        is_set: bool,
        site: Site,
        lanes: Mask,
    ) {
        let mut inputs = [0; MAX_INPUTS];
        let inputs = &mut inputs[..operands.inputs.len()];
        for lane in lanes {
            for (bits, &input) in inputs.iter_mut().zip(&operands.inputs) {
                *bits = batch.registers.bits(input, lane);
            }
            self.check_inputs(formula, inputs, is_set, site, batch.first_item + lane as u32);
            let bits = formula.value(inputs);
            if is_set {
                batch.registers.set_bits(operands.to, lane, bits);
                continue;
            }
            let mut unset = Unset::NONE;
            for (index, &input) in operands.inputs.iter().enumerate() {
                // The side of `?:` that is not picked need not be set.
                if !formula.is_pick() || index != usize::from(inputs[2] == 0) {
                    unset = unset.max(batch.registers.get(input, lane).unset);
                }
            }
            batch.registers.set(operands.to, lane, Value { bits, unset });
        }
        if is_set {
            batch.registers.mark_set(operands.to, lanes);
        }
    }

    /// The lanes come to a barrier, a warp operation or their end.
    fn stop(&mut self, batch: &mut Batch, site: Site, busy: &Busy) -> Result<(), Halt> {
        match self.code.ops[site] {
            Op::Barrier { fences } => {
                self.spend(1, site, busy)?;
                self.show_moment(batch, site, busy);
                self.wait_at_barrier(batch, site, fences, busy.mask);
            }
            Op::Warp(_) => {
                self.spend(1, site, busy)?;
                match batch.at_warp_operations.iter_mut().find(|waiting| waiting.site == site) {
                    Some(waiting) => waiting.lanes |= busy.mask,
                    None => batch.at_warp_operations.push(Track { site, lanes: busy.mask }),
                }
            }
            _ => {
                self.show_moment(batch, site, busy);
                batch.alive -= busy.mask;
            }
        }
        Ok(())
    }

    /// Lanes that came into a function by different calls, and met at a barrier in it, go back to their own.
    #[cold]
    fn part_at_return(&self, batch: &mut Batch, link: Register, mut lanes: Mask) {
        while let Some((way_back, alike)) = batch.registers.take_alike(link, &mut lanes) {
            batch.make_ready(self.code, Track { site: way_back as Site, lanes: alike });
        }
    }

    /// Takes so many steps for each lane from the group's budget.
    #[inline(always)]
    fn spend(&mut self, steps: u64, site: Site, busy: &Busy) -> Result<(), Halt> {
        match self.steps_left.checked_sub(steps * u64::from(busy.count)) {
            Some(left) => self.steps_left = left,
            None => return Err(Halt::OutOfSteps { line: self.code.lines[site] }),
        }
        Ok(())
    }

    fn reset(&mut self, batch: &Batch, pointer: Register, zeros: bool, site: Site, busy: &Busy) -> Result<(), Halt> {
        let object = self.memory.number_behind(batch.registers.bits(pointer, busy.first));
        self.spend(u64::from(self.memory.object(object).bytes) / BYTES_PER_STEP, site, busy)?;
        for lane in busy.mask {
            let slot = self.slot_of(batch, lane);
            self.memory.allocations[object].reset(slot, zeros);
        }
        Ok(())
    }

    /// Decides a branch.
    #[inline(always)]
    fn lanes_that_fail(&mut self, batch: &Batch, condition: Register, site: Site, busy: &Busy) -> Mask {
        self.require_set(batch, condition, busy.mask, Sink::Branch, site);
        let failing = batch.registers.lanes_holding(condition, busy, 0);
        if let Some(events) = &mut self.events {
            events.branch(site, failing.is_empty());
        }
        failing
    }

    /// The stepper follows one lane at a time.
    #[inline(always)]
    fn show_moment(&mut self, batch: &Batch, site: Site, busy: &Busy) {
        let slot = self.slot_of(batch, busy.first);
        if let Some(events) = &mut self.events {
            events.moment(site, &batch.registers, busy.first, &self.memory, slot);
        }
    }
}

/// Sets `to` to a function of `from`, which is unset where `from` is.
fn map_values(batch: &mut Batch, to: Register, from: Register, busy: &Busy, function: &mut dyn FnMut(u64) -> u64) {
    for lane in busy.mask {
        let value = batch.registers.get(from, lane);
        batch.registers.set(to, lane, value.with_bits(function(value.bits)));
    }
}

#[inline(never)]
fn count_up(counts: &mut Row<u32>, lanes: Mask) {
    lanes.visit(|lane| counts[lane] = counts[lane].saturating_add(1));
}
