//! Executes one work-item's instructions.

use std::ops::ControlFlow::{self, Break, Continue};

use ndrange_compiler::arithmetic::{Binary, binary, convert, wrapped};
use ndrange_compiler::builtins::PICK;
use ndrange_compiler::ir::{Atomic, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Space};
use ndrange_findings::{Fault, Sink, Verb};
use ndrange_launch::{Ids, linear};

use crate::bytecode::{Op, Operands, Unset, Value};
use crate::limits::Halt;
use crate::machine::{Machine, Pause};
use crate::memory::{Access, Stray};
use crate::printf::print;
use crate::runner::Runner;

#[inline(always)]
fn operate(registers: &mut [Value], Operands { to, left, right }: Operands, operator: Binary, scalar: Scalar) {
    let left = registers[left as usize];
    let right = registers[right as usize];
    registers[to as usize] = left.with(right, binary(operator, scalar, left.bits, right.bits));
}

/// An index wraps at 32 bits, as size_t does. The offset sticks, so that it cannot wrap back into bounds.
#[inline(always)]
fn moved(pointer: Value, index: Value, stride: i32) -> Value {
    let offset = i64::from(pointer.bits as i32) + i64::from(index.bits as i32) * i64::from(stride);
    let offset = offset.clamp(i32::MIN.into(), i32::MAX.into()) as u32;
    pointer.with(index, pointer.bits >> 32 << 32 | u64::from(offset))
}

impl Machine<'_> {
    fn query(&self, query: WorkItemQuery, axis: u64, Runner { part, ids, global_id, .. }: &Runner) -> u32 {
        let along = |values: Ids, beyond: u32| if axis < 3 { values[axis as usize] } else { beyond };
        match query {
            WorkItemQuery::WorkDim => self.range.dim() as u32,
            WorkItemQuery::GlobalSize => along(part.size, 1),
            WorkItemQuery::GlobalId => along(*global_id, 0),
            WorkItemQuery::LocalSize => along(part.local_size(ids.group), 1),
            WorkItemQuery::EnqueuedLocalSize => along(part.local, 1),
            WorkItemQuery::LocalId => along(ids.local, 0),
            WorkItemQuery::GroupCount => along(part.groups(), 1),
            WorkItemQuery::GroupId => along(ids.group, 0),
            WorkItemQuery::GlobalOffset => along(part.offset, 0),
            WorkItemQuery::GlobalLinearId => linear(ids.global, part.size),
            WorkItemQuery::LocalLinearId => ids.local_index,
        }
    }

    /// Runs until a barrier, or until the work-item's end, which gives `None`.
    pub fn resume(&mut self, registers: &mut [Value], mut from: Pause, runner: &Runner) -> Result<Option<Pause>, Halt> {
        loop {
            match self.run_stretch(registers, from, runner)? {
                Continue(pause) => from = pause,
                Break(stop) => return Ok(stop),
            }
        }
    }

    /// Returns now and then, because a browser switches to its optimised code only at a call.
    #[inline(never)]
    fn run_stretch(
        &mut self,
        registers: &mut [Value],
        from: Pause,
        runner: &Runner,
    ) -> Result<ControlFlow<Option<Pause>, Pause>, Halt> {
        let end_of_stretch = self.steps_left.saturating_sub(1 << 16);
        let code = self.code;
        let mut next = from.next as usize;
        let mut path = from.path;
        macro_rules! at {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        macro_rules! spend {
            ($steps:expr) => {
                self.steps_left = self
                    .steps_left
                    .checked_sub($steps)
                    .ok_or_else(|| Halt::OutOfSteps { line: code.lines[next - 1] })?
            };
        }
        loop {
            let site = next;
            next += 1;
            match code.ops[site] {
                Op::Move { to, from } => at!(to) = at!(from),
                Op::Binary { operator, scalar, to, left, right } => {
                    let left = at!(left);
                    let right = at!(right);
                    if right.bits == 0 && operator.divides() && !scalar.is_float() {
                        self.report_fault(Fault::DivisionByZero, site, runner);
                    }
                    at!(to) = left.with(right, binary(operator, scalar, left.bits, right.bits));
                }
                Op::AddInt(operands) => operate(registers, operands, Binary::Add, Scalar::Int),
                Op::MultiplyInt(operands) => operate(registers, operands, Binary::Multiply, Scalar::Int),
                Op::AddFloat(operands) => operate(registers, operands, Binary::Add, Scalar::Float),
                Op::MultiplyFloat(operands) => operate(registers, operands, Binary::Multiply, Scalar::Float),
                Op::LoadElement { is_signed, to, pointer, index, stride } => {
                    let value = self.load(moved(at!(pointer), at!(index), stride), 0, 4, site, runner);
                    at!(to) = Value { bits: if is_signed { value.bits as i32 as u64 } else { value.bits }, ..value };
                }
                Op::JumpUnlessLess { or_equal, left, right, label } => {
                    let left = at!(left);
                    let right = at!(right);
                    self.require_set(left.unset.max(right.unset), Sink::Branch, site, runner);
                    if left.bits as i64 >= right.bits as i64 + i64::from(or_equal) {
                        next = code.labels[label as usize] as usize;
                    }
                }
                Op::Clamp { to, from, bounds: [least, most] } => {
                    let value = at!(from);
                    let least = at!(least);
                    let most = at!(most);
                    let bits = (value.bits as i64).max(least.bits as i64).min(most.bits as i64) as u64;
                    at!(to) = value.with(least, 0).with(most, bits);
                }
                Op::Convert { types: [source, target], how, to, from } => {
                    at!(to) = Value { bits: convert(source, target, how, at!(from).bits), ..at!(from) }
                }
                Op::Splice { types: [source, target], right, left, to, from, onto } => {
                    let piece =
                        wrapped(Scalar::integer(source.size().min(target.size()), false), at!(from).bits >> right);
                    at!(to) = at!(onto).with(at!(from), wrapped(target, at!(onto).bits | piece << left));
                }
                Op::Builtin { builtin, to, ref inputs, .. } if std::ptr::eq(builtin, &PICK) => {
                    let picked = at!(inputs[usize::from(at!(inputs[2]).bits != 0)]);
                    at!(to) = picked.with(at!(inputs[2]), picked.bits);
                }
                Op::Builtin { builtin, scalar, lane, to, ref inputs } => {
                    let mut values = [0; 8];
                    let mut unset = Unset::NONE;
                    for (value, &input) in values.iter_mut().zip(inputs) {
                        *value = at!(input).bits;
                        unset = unset.max(at!(input).unset);
                    }
                    at!(to) = Value { bits: builtin.evaluate(scalar, lane.into(), &values[..inputs.len()]), unset };
                }
                Op::WorkItem { query, to, axis } => {
                    at!(to) = Value { bits: self.query(query, at!(axis).bits, runner).into(), ..at!(axis) }
                }
                Op::Bytes { to, pointer } => {
                    at!(to) =
                        Value { bits: self.memory.object_behind(at!(pointer).bits).bytes.into(), ..Value::default() }
                }
                Op::Offset { to, pointer, index, stride } => at!(to) = moved(at!(pointer), at!(index), stride),
                Op::AddressOf { to, pointer } => {
                    at!(to) = Value { bits: self.memory.address_of(at!(pointer).bits), ..at!(pointer) }
                }
                Op::PointerTo { to, address } => {
                    at!(to) = Value { bits: self.memory.pointer_to(at!(address).bits), ..at!(address) }
                }
                Op::Load { scalar, to, pointer, extra } => {
                    let value = self.load(at!(pointer), extra, scalar.size(), site, runner);
                    at!(to) = Value { bits: wrapped(scalar, value.bits), ..value };
                }
                // A stray write is dropped.
                Op::Store { scalar, from, pointer, extra } => {
                    if let Some(access) = self.reach(at!(pointer), extra, scalar.size(), Verb::Writes, site, runner) {
                        self.store(&access, at!(from), runner);
                    }
                }
                Op::Copy { to, from, ref ty } => {
                    spend!(u64::from(ty.size() / 256));
                    let source = self.reach(at!(from), 0, ty.size(), Verb::Reads, site, runner);
                    source.inspect(|source| self.observe(source, false, runner));
                    if let Some(target) = self.reach(at!(to), 0, ty.size(), Verb::Writes, site, runner) {
                        if let Some(source) = source.filter(|_| target.space == Space::Global) {
                            self.require_set(self.memory.unset_member(&source, ty), Sink::Result, site, runner);
                        }
                        let changed = self.memory.copy(&target, source.as_ref());
                        self.observe(&target, changed, runner);
                    }
                }
                Op::Reset { pointer, zeros } => spend!(self.memory.reset(at!(pointer).bits, zeros) as u64 / 256),
                Op::Atomic { operation, scalar, to, pointer, operand, replacement } => {
                    let access = self.reach(at!(pointer), 0, scalar.size(), Verb::Updates, site, runner);
                    let operands = [at!(operand), at!(replacement)];
                    at!(to) = access
                        .map_or(Value::default(), |access| self.update(&access, operation, scalar, operands, runner));
                }
                Op::CheckIndex { ref array, index, length } => {
                    if at!(index).bits as u32 >= length && at!(index).unset == Unset::NONE && self.checks {
                        let fault = Fault::BeyondInnerArray {
                            array: array.clone(),
                            index: (at!(index).bits as i32).into(),
                            length,
                        };
                        self.report_fault(fault, site, runner);
                    }
                }
                Op::Image(ref call) => self.use_image(call, registers, site, runner),
                Op::Print(ref call) => {
                    let unset = call.arguments.iter().flat_map(|(_, lanes)| lanes).map(|&lane| at!(lane).unset).max();
                    self.require_set(unset.unwrap_or_default(), Sink::Result, site, runner);
                    print(call, registers, &self.memory, &mut self.result.printed);
                }
                Op::Jump { label } => {
                    let target = code.labels[label as usize] as usize;
                    if target < next {
                        spend!(1 + (next - target) as u64 / 64);
                        if self.steps_left < end_of_stretch {
                            return Ok(Continue(Pause { next: target as u32, path, fences: 0 }));
                        }
                    }
                    next = target;
                }
                Op::JumpIfZero { condition, label } => {
                    let Value { bits, unset } = at!(condition);
                    self.require_set(unset, Sink::Branch, site, runner);
                    if let Some(narrator) = &mut self.narrator {
                        narrator.branch(site, bits != 0);
                    }
                    if bits == 0 {
                        next = code.labels[label as usize] as usize;
                    }
                }
                Op::Call { label, link } => {
                    spend!(1);
                    at!(link).bits = u64::from(path) << 32 | next as u64;
                    path = path.wrapping_mul(0x9e37_79b1).wrapping_add(next as u32);
                    next = code.labels[label as usize] as usize;
                }
                Op::Return { link } => (path, next) = ((at!(link).bits >> 32) as u32, at!(link).bits as u32 as usize),
                Op::Enter { block } => self.note(block.into())?,
                Op::Note { value } => self.note(at!(value).bits)?,
                Op::Line { .. } => self.show(site, registers),
                Op::Barrier { fences } => {
                    spend!(1);
                    self.show(site, registers);
                    return Ok(Break(Some(Pause { next: next as u32, path, fences: at!(fences).bits })));
                }
                Op::Warp { .. } => {
                    spend!(1);
                    return Ok(Break(Some(Pause { next: next as u32, path, fences: 0 })));
                }
                Op::Fail => self.report_fault(Fault::FailedAssertion, site, runner),
                Op::End => {
                    self.show(site, registers);
                    return Ok(Break(None));
                }
            }
        }
    }

    /// `None`, after a report, if the bytes are not within the pointer's object.
    #[inline(always)]
    fn reach(
        &mut self,
        pointer: Value,
        extra: u32,
        bytes: u32,
        verb: Verb,
        site: usize,
        runner: &Runner,
    ) -> Option<Access> {
        self.require_set(pointer.unset, Sink::Address, site, runner);
        match self.memory.locate(pointer.bits, extra, bytes) {
            Ok(access) => Some(Access { verb, site, ..access }),
            // That an address made of garbage strays is no second finding.
            Err(_) if self.checks && pointer.unset != Unset::NONE => None,
            Err(stray) => {
                self.report_stray(stray, verb, site, runner);
                None
            }
        }
    }

    /// A stray read gives 0.
    #[inline(always)]
    fn load(&mut self, pointer: Value, extra: u32, bytes: u32, site: usize, runner: &Runner) -> Value {
        let Some(access) = self.reach(pointer, extra, bytes, Verb::Reads, site, runner) else {
            return Value::default();
        };
        self.observe(&access, false, runner);
        self.memory.load(&access)
    }

    #[inline(always)]
    fn store(&mut self, access: &Access, value: Value, runner: &Runner) {
        if access.space == Space::Global {
            self.require_set(value.unset, Sink::Result, access.site, runner);
        }
        let changed = self.memory.store(access, value);
        self.observe(access, changed, runner);
    }

    /// Gives the old value.
    fn update(
        &mut self,
        access: &Access,
        operation: Atomic,
        scalar: Scalar,
        [first, last]: [Value; 2],
        runner: &Runner,
    ) -> Value {
        let old = self.memory.load(access);
        let old = Value { bits: wrapped(scalar, old.bits), ..old };
        let replaces = |operator| {
            let picked = if binary(operator, scalar, first.bits, old.bits) != 0 { last } else { old };
            old.with(first, 0).with(picked, picked.bits)
        };
        let new = match operation {
            Atomic::Combine(operator) => old.with(first, binary(operator, scalar, old.bits, first.bits)),
            Atomic::Min => replaces(Binary::Less),
            Atomic::Max => replaces(Binary::Greater),
            Atomic::CompareExchange => replaces(Binary::Equal),
            Atomic::Exchange => first,
            Atomic::IncrementTo => old.with(first, if old.bits >= first.bits { 0 } else { old.bits + 1 }),
            Atomic::DecrementFrom => {
                old.with(first, old.bits.checked_sub(1).filter(|_| old.bits <= first.bits).unwrap_or(first.bits))
            }
        };
        self.store(access, new, runner);
        old
    }

    #[inline(always)]
    pub fn observe(&mut self, access: &Access, changed: bool, runner: &Runner) {
        if access.space == Space::Private {
            return;
        }
        self.activity.note(runner.index, access.verb != Verb::Reads && access.space == Space::Global, changed);
        if let Some(races) = &mut self.races
            && let Some(clash) = races.note(access, runner.index)
        {
            let race = races.explain(clash, access, changed, runner, self.range, &self.memory);
            let items = [race.earlier.item, race.later.item];
            self.result.report(race.earlier.line.max(race.later.line), Fault::Race(race), 1, &items);
        }
        if let Some(narrator) = &mut self.narrator {
            narrator.access(access, &self.memory);
        }
    }

    #[inline(always)]
    fn note(&mut self, entry: u64) -> Result<(), Halt> {
        let Some(lockstep) = &mut self.lockstep else { return Ok(()) };
        lockstep.paths.push(entry);
        if lockstep.is_full() { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    #[inline(always)]
    fn show(&mut self, site: usize, registers: &[Value]) {
        if let Some(narrator) = &mut self.narrator {
            narrator.moment(site, registers, &self.memory);
        }
    }

    pub fn report_fault(&mut self, fault: Fault, site: usize, runner: &Runner) {
        self.result.report(self.code.lines[site], fault, 1, &[runner.global_id]);
    }

    #[inline(always)]
    pub fn require_set(&mut self, unset: Unset, sink: Sink, site: usize, runner: &Runner) {
        if unset != Unset::NONE && self.checks {
            self.report_unset(unset, sink, site, runner);
        }
    }

    #[cold]
    fn report_unset(&mut self, unset: Unset, sink: Sink, site: usize, runner: &Runner) {
        let origin = &self.code.origins[unset.origin()];
        let source = origin.source.clone();
        let index = unset.index().filter(|_| origin.is_array);
        let fault = Fault::Uninitialized { source, index, in_local_memory: origin.is_local, sink };
        self.report_fault(fault, site, runner);
    }

    #[cold]
    fn report_stray(&mut self, Stray { object, offset }: Stray, verb: Verb, site: usize, runner: &Runner) {
        self.activity.note(runner.index, verb != Verb::Reads, true);
        self.activity.note_stray(object, offset, runner.index);
        let fault = self.memory.objects().nth(object).filter(|_| object > 0).map_or(Fault::NullPointer, |object| {
            Fault::OutOfBounds {
                buffer: object.name.clone(),
                index: offset.div_euclid(object.element_bytes.into()),
                length: object.length(),
                writes: verb != Verb::Reads,
            }
        });
        self.report_fault(fault, site, runner);
    }
}
