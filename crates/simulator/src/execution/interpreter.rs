//! Executes one work-item's instructions. A simulation spends nearly all of its time in this loop.

use ndrange_compiler::arithmetic::{Binary, convert, wrapped};
use ndrange_compiler::ir::WorkItemQuery;
use ndrange_compiler::types::Scalar;
use ndrange_findings::{Fault, Sink};
use ndrange_launch::{Ids, linear};

use super::machine::{Machine, Pause};
use super::printf::print;
use super::registers::Registers;
use crate::bytecode::{Op, PrintCall, Site};
use crate::item::RunningItem;
use crate::limits::Halt;
use crate::value::Value;

/// The interpreter returns after so many steps, because a browser switches to its optimised code only at a call.
const STEPS_PER_STRETCH: u64 = 1 << 16;
/// Copying or clearing so many bytes counts as one step.
const BYTES_PER_STEP: u64 = 256;
/// A turn of a loop counts as one step, and one more for each so many instructions in the loop.
const INSTRUCTIONS_PER_STEP: u64 = 64;
/// 2³² divided by the golden ratio, which spreads the bits of a hash well.
const HASH_MULTIPLIER: u32 = 0x9e37_79b1;

/// Why the interpreter returned.
enum Exit {
    /// It has run for a stretch, and should be called again.
    Yields(Pause),
    /// The work-item waits for others.
    Waits(Pause),
    Ends,
}

/// Where a work-item is in the code.
#[derive(Clone, Copy)]
struct Position {
    next: Site,
    /// As `Pause` has it.
    call_path: u32,
}

impl Position {
    #[inline(always)]
    fn pause(self, fences: u64) -> Pause {
        Pause { next: self.next as u32, call_path: self.call_path, fences }
    }

    /// Goes to the start of a function, and gives the way back as the bits of a link register.
    #[inline(always)]
    fn call(&mut self, start: Site) -> u64 {
        let link = (u64::from(self.call_path) << 32) | self.next as u64;
        self.call_path = self.call_path.wrapping_mul(HASH_MULTIPLIER).wrapping_add(self.next as u32);
        self.next = start;
        link
    }

    #[inline(always)]
    fn of_link(link: u64) -> Self {
        Self { next: link as u32 as Site, call_path: (link >> 32) as u32 }
    }
}

impl Machine<'_> {
    /// Runs until the work-item waits for others, or until its end, which gives `None`.
    pub fn resume(
        &mut self,
        registers: &mut [Value],
        mut from: Pause,
        item: &RunningItem,
    ) -> Result<Option<Pause>, Halt> {
        loop {
            match self.run_stretch(registers, from, item)? {
                Exit::Yields(pause) => from = pause,
                Exit::Waits(pause) => return Ok(Some(pause)),
                Exit::Ends => return Ok(None),
            }
        }
    }

    /// One `match` has every instruction, since choosing among them takes longer than most of them do.
    #[inline(never)]
    fn run_stretch(&mut self, values: &mut [Value], from: Pause, item: &RunningItem) -> Result<Exit, Halt> {
        let end_of_stretch = self.steps_left.saturating_sub(STEPS_PER_STRETCH);
        let code = self.code;
        let mut registers = Registers(values);
        let mut position = Position { next: from.next as Site, call_path: from.call_path };
        loop {
            let site = position.next;
            position.next += 1;
            match code.ops[site] {
                Op::Move { to, from } => registers[to] = registers[from],
                Op::Binary { operator, scalar, operands } => {
                    self.check_divisor(operator, scalar, registers[operands.right], site, item);
                    registers.binary(operator, scalar, operands);
                }
                Op::AddInt(operands) => registers.binary(Binary::Add, Scalar::Int, operands),
                Op::MultiplyInt(operands) => registers.binary(Binary::Multiply, Scalar::Int, operands),
                Op::AddFloat(operands) => registers.binary(Binary::Add, Scalar::Float, operands),
                Op::MultiplyFloat(operands) => registers.binary(Binary::Multiply, Scalar::Float, operands),
                Op::Clamp { to, from, least, most } => registers[to] = registers.clamped(from, least, most),
                Op::Convert { source, target, how, to, from } => {
                    registers.unary(to, from, |bits| convert(source, target, how, bits));
                }
                Op::Splice(splice) => registers.splice(splice),
                Op::Builtin { builtin, scalar, lane, to, ref inputs } => {
                    registers[to] = registers.builtin(builtin, scalar, lane, inputs);
                }
                Op::WorkItem { query, to, axis } => registers.unary(to, axis, |axis| self.query(query, axis, item)),

                Op::ObjectSize { to, pointer } => registers[to] = self.object_size(registers[pointer]),
                Op::Offset { to, pointer, index, stride } => registers[to] = registers.offset(pointer, index, stride),
                Op::AddressOf { to, pointer } => registers.unary(to, pointer, |bits| self.memory.address_of(bits)),
                Op::PointerTo { to, address } => registers.unary(to, address, |bits| self.memory.pointer_to(bits)),
                Op::LoadElement { is_signed, to, pointer, index, stride } => {
                    let word = self.load(registers.offset(pointer, index, stride), 0, 4, site, item);
                    registers[to] = word.with_bits(if is_signed { word.bits as i32 as u64 } else { word.bits });
                }
                Op::Load { scalar, to, pointer, displacement } => {
                    let value = self.load(registers[pointer], displacement, scalar.size(), site, item);
                    registers[to] = value.with_bits(wrapped(scalar, value.bits));
                }
                Op::Store { scalar, from, pointer, displacement } => {
                    self.store(registers[pointer], displacement, scalar.size(), registers[from], site, item);
                }
                Op::Copy { to, from, ref ty } => {
                    self.spend(u64::from(ty.size()) / BYTES_PER_STEP, site)?;
                    self.copy(registers[to], registers[from], ty, site, item);
                }
                Op::Reset { pointer, zeros } => self.reset(registers[pointer], zeros, site)?,
                Op::Atomic(call) => registers[call.to] = self.atomic(call, &registers, site, item),
                Op::Image(ref call) => self.use_image(call, registers.0, site, item),
                Op::Print(ref call) => self.print(call, registers.0, site, item),

                Op::Jump { label } => {
                    position.next = code.site_of(label);
                    if position.next <= site {
                        self.spend(1 + (site + 1 - position.next) as u64 / INSTRUCTIONS_PER_STEP, site)?;
                        if self.steps_left < end_of_stretch {
                            return Ok(Exit::Yields(position.pause(0)));
                        }
                    }
                }
                Op::JumpIfZero { condition, label } => {
                    if !self.holds(registers[condition], site, item) {
                        position.next = code.site_of(label);
                    }
                }
                Op::JumpUnlessLess { or_equal, left, right, label } => {
                    if !self.is_less(registers[left], registers[right], or_equal, site, item) {
                        position.next = code.site_of(label);
                    }
                }
                Op::Call { label, link } => {
                    self.spend(1, site)?;
                    registers[link].bits = position.call(code.site_of(label));
                }
                Op::Return { link } => position = Position::of_link(registers[link].bits),
                Op::Barrier { fences } => {
                    self.spend(1, site)?;
                    self.show_moment(site, registers.0);
                    return Ok(Exit::Waits(position.pause(registers[fences].bits)));
                }
                Op::Warp(_) => {
                    self.spend(1, site)?;
                    return Ok(Exit::Waits(position.pause(0)));
                }
                Op::End => {
                    self.show_moment(site, registers.0);
                    return Ok(Exit::Ends);
                }

                Op::CheckIndex { ref array, index, length } => {
                    self.check_index(array, registers[index], length, site, item);
                }
                Op::FailAssertion => self.report_fault(Fault::FailedAssertion, site, item),
                Op::Line { .. } => self.show_moment(site, registers.0),
                Op::EnterBlock { block } => self.extend_path(block.into())?,
                Op::Probe { value } => self.extend_path(registers[value].bits)?,
            }
        }
    }

    /// Takes steps from the group's budget.
    #[inline(always)]
    fn spend(&mut self, steps: u64, site: Site) -> Result<(), Halt> {
        if steps > self.steps_left {
            return Err(Halt::OutOfSteps { line: self.code.lines[site] });
        }
        self.steps_left -= steps;
        Ok(())
    }

    fn query(&self, query: WorkItemQuery, axis: u64, item: &RunningItem) -> u64 {
        let RunningItem { part, ids, global_id, .. } = item;
        // Past the third axis, every size is 1 and every ID is 0.
        let size = |sizes: Ids| if axis < 3 { sizes[axis as usize] } else { 1 };
        let id = |ids: Ids| if axis < 3 { ids[axis as usize] } else { 0 };
        let answer = match query {
            WorkItemQuery::WorkDim => self.range.dim() as u32,
            WorkItemQuery::GlobalSize => size(part.size),
            WorkItemQuery::GlobalId => id(*global_id),
            WorkItemQuery::LocalSize => size(part.local_size(ids.group)),
            WorkItemQuery::EnqueuedLocalSize => size(part.local),
            WorkItemQuery::LocalId => id(ids.local),
            WorkItemQuery::GroupCount => size(part.groups()),
            WorkItemQuery::GroupId => id(ids.group),
            WorkItemQuery::GlobalOffset => id(part.offset),
            WorkItemQuery::GlobalLinearId => linear(ids.global, part.size),
            WorkItemQuery::LocalLinearId => ids.local_index,
        };
        answer.into()
    }

    #[inline(always)]
    fn object_size(&self, pointer: Value) -> Value {
        Value::new(self.memory.object_behind(pointer.bits).bytes.into())
    }

    #[inline(always)]
    fn reset(&mut self, pointer: Value, zeros: bool, site: Site) -> Result<(), Halt> {
        let bytes = self.memory.reset(pointer.bits, zeros);
        self.spend(bytes as u64 / BYTES_PER_STEP, site)
    }

    fn print(&mut self, call: &PrintCall, registers: &[Value], site: Site, item: &RunningItem) {
        let lanes = call.arguments.iter().flat_map(|(_, lanes)| lanes);
        let unset = lanes.map(|&lane| registers[lane as usize].unset).max().unwrap_or_default();
        self.require_set(unset, Sink::Result, site, item);
        print(call, registers, &self.memory, &mut self.result.printed);
    }

    /// Decides a branch.
    #[inline(always)]
    fn holds(&mut self, condition: Value, site: Site, item: &RunningItem) -> bool {
        self.require_set(condition.unset, Sink::Branch, site, item);
        let holds = condition.bits != 0;
        if let Some(events) = &mut self.events {
            events.branch(site, holds);
        }
        holds
    }

    /// Decides a branch on two `int`s. Only a plain run has such a branch, so no observer is told.
    #[inline(always)]
    fn is_less(&mut self, left: Value, right: Value, or_equal: bool, site: Site, item: &RunningItem) -> bool {
        self.require_set(left.unset.max(right.unset), Sink::Branch, site, item);
        (left.bits as i64) < right.bits as i64 + i64::from(or_equal)
    }

    #[inline(always)]
    fn show_moment(&mut self, site: Site, registers: &[Value]) {
        if let Some(events) = &mut self.events {
            events.moment(site, registers, &self.memory);
        }
    }

    #[inline(always)]
    fn extend_path(&mut self, entry: u64) -> Result<(), Halt> {
        let Some(lockstep) = &mut self.lockstep else { return Ok(()) };
        lockstep.paths.push(entry);
        if lockstep.is_full() { Err(Halt::OutOfMemory) } else { Ok(()) }
    }
}
