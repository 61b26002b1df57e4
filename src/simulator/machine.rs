//! Executes the instructions for every work-item of a launch.

use super::bytecode::{Code, Object, Op};
use super::memory::{Memory, Stray};
use super::printf::print;
use super::{Halt, MAX_GROUP_STEPS, Watch};
use crate::compiler::arithmetic::{Binary, binary, convert, wrapped};
use crate::compiler::ir::{Atomic, WorkItemQuery};
use crate::compiler::types::{Scalar, Space};
use crate::launch::{Ids, Part, Range, WorkItem, linear, per_axis, unlinear, volume};
use crate::trace::{Argument, Fault, KernelRun};

/// Where a work-item that has finished waits.
const ENDED: u32 = u32::MAX;
const STEPS_BETWEEN_REPORTS: u64 = 2_000_000;

pub struct Machine<'a> {
    code: &'a Code,
    range: &'a Range,
    memory: Memory,
    /// The pointer to each global buffer.
    buffers: Vec<Option<u64>>,
    first_registers: Vec<u64>,
    /// Work-items alive at once: a whole group if there are barriers, and otherwise one.
    slots: usize,
    steps_left: u64,
    result: KernelRun,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, range: &'a Range, arguments: Vec<Argument>) -> Result<Self, Halt> {
        let slots = if code.ops.iter().any(|op| matches!(op, Op::Barrier)) { volume(range.group) as usize } else { 1 };
        let mut memory = Memory::new(8 * code.registers.len() as u64 * slots as u64);
        memory.check_room()?;
        for object in &code.objects {
            memory.add(object.clone(), None, slots)?;
        }
        let (mut first_registers, mut buffers) = (code.registers.clone(), Vec::new());
        for (parameter, argument) in code.parameters.iter().zip(arguments) {
            let value = Object { name: parameter.name.clone(), space: Space::Constant, bytes: 0, element_bytes: 1 };
            let is_buffer = matches!(argument, Argument::Buffer(_));
            let (bytes, contents) = match argument {
                Argument::Value(bytes) | Argument::Buffer(bytes) => (bytes.len() as u32, Some(bytes)),
                Argument::Local(bytes) => (bytes, None),
            };
            let pointer = memory.add(Object { bytes, ..parameter.buffer.clone().unwrap_or(value) }, contents, slots)?;
            first_registers[parameter.register as usize] = pointer;
            buffers.push(is_buffer.then_some(pointer));
        }
        Ok(Self {
            code,
            range,
            memory,
            buffers,
            first_registers,
            slots,
            steps_left: MAX_GROUP_STEPS,
            result: KernelRun::default(),
        })
    }

    pub fn run(mut self, Watch { group_steps, launch_steps, progress }: Watch) -> Result<KernelRun, Halt> {
        let mut registers = self.first_registers.repeat(self.slots);
        if let Some(part) = self.range.parts.first() {
            self.resume(&mut registers, 0, part, &WorkItem::default())?;
        }
        let (mut done, mut steps, mut reported_at) = (0, 0, 0);
        for part in &self.range.parts {
            for group in (0..volume(part.groups())).map(|index| unlinear(index, part.groups())) {
                let budget = group_steps.min(launch_steps - steps);
                self.steps_left = budget;
                done += self.run_group(&mut registers, part, group)?;
                steps += budget - self.steps_left;
                if steps - reported_at > STEPS_BETWEEN_REPORTS {
                    reported_at = steps;
                    progress(done);
                }
            }
        }
        self.result.buffers =
            self.buffers.iter().map(|pointer| pointer.map(|pointer| self.memory.take(pointer))).collect();
        Ok(self.result)
    }

    /// Gives the number of its items.
    fn run_group(&mut self, registers: &mut [u64], part: &Part, group: Ids) -> Result<u32, Halt> {
        let size = part.local_size(group);
        let item = |local_index: u32| {
            let local = unlinear(local_index, size);
            WorkItem {
                global: per_axis(|axis| group[axis] * part.local[axis] + local[axis]),
                local,
                group,
                local_index,
            }
        };
        self.memory.forget_local();
        let mut places = vec![self.code.entry; volume(size) as usize];
        let width = self.first_registers.len();
        while places.iter().any(|&place| place != ENDED) {
            for (index, place) in (0..).zip(&mut places).filter(|(_, place)| **place != ENDED) {
                self.memory.slot = index as usize % self.slots;
                *place =
                    self.resume(&mut registers[self.memory.slot * width..][..width], *place, part, &item(index))?;
            }
            if let Some(&barrier) = places.iter().find(|&&place| place != ENDED)
                && let Some(absent) = places.iter().position(|&place| place != barrier)
            {
                let line = self.code.lines[barrier as usize - 1];
                self.result.report(line, Fault::BarrierDivergence, part.global_id(&item(absent as u32)));
            }
        }
        Ok(volume(size))
    }

    fn query(&self, query: WorkItemQuery, axis: u64, part: &Part, item: &WorkItem) -> u32 {
        let along = |values: Ids, beyond: u32| if axis < 3 { values[axis as usize] } else { beyond };
        match query {
            WorkItemQuery::WorkDim => self.range.dim() as u32,
            WorkItemQuery::GlobalSize => along(part.size, 1),
            WorkItemQuery::GlobalId => along(part.global_id(item), 0),
            WorkItemQuery::LocalSize => along(part.local_size(item.group), 1),
            WorkItemQuery::EnqueuedLocalSize => along(part.local, 1),
            WorkItemQuery::LocalId => along(item.local, 0),
            WorkItemQuery::GroupCount => along(part.groups(), 1),
            WorkItemQuery::GroupId => along(item.group, 0),
            WorkItemQuery::GlobalOffset => along(part.offset, 0),
            WorkItemQuery::GlobalLinearId => linear(item.global, part.size),
            WorkItemQuery::LocalLinearId => item.local_index,
        }
    }

    /// Runs one work-item until a barrier or its end, and says where it goes on.
    fn resume(&mut self, registers: &mut [u64], start: u32, part: &Part, item: &WorkItem) -> Result<u32, Halt> {
        let (code, mut next) = (self.code, start as usize);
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
        // A stray read gives 0, and a stray write is dropped.
        macro_rules! access {
            ($writes:expr, $access:expr) => {
                $access.unwrap_or_else(|stray| {
                    self.report_stray(code.lines[next - 1], &stray, $writes, part.global_id(item));
                    Default::default()
                })
            };
        }
        loop {
            next += 1;
            match code.ops[next - 1] {
                Op::Move { to, from } => at!(to) = at!(from),
                Op::Binary { operator, scalar, to, left, right } => {
                    if operator.divides() && at!(right) == 0 && !scalar.is_float() {
                        self.result.report(code.lines[next - 1], Fault::DivisionByZero, part.global_id(item));
                    }
                    at!(to) = binary(operator, scalar, at!(left), at!(right));
                }
                Op::Convert { types: [source, target], how, to, from } => {
                    at!(to) = convert(source, target, how, at!(from))
                }
                Op::Splice { types: [source, target], right, left, to, from, onto } => {
                    let piece = wrapped(Scalar::integer(source.size().min(target.size()), false), at!(from) >> right);
                    at!(to) = wrapped(target, at!(onto) | piece << left);
                }
                Op::Builtin { builtin, scalar, lane, to, ref inputs } => {
                    let mut values = [0; 8];
                    values.iter_mut().zip(inputs).for_each(|(value, &input)| *value = at!(input));
                    at!(to) = builtin.evaluate(scalar, lane.into(), &values[..inputs.len()]);
                }
                Op::WorkItem { query, to, axis } => at!(to) = self.query(query, at!(axis), part, item).into(),
                Op::Offset { to, pointer, index, stride } => {
                    // An index wraps at 32 bits, as size_t does. The offset sticks, so that it cannot wrap back into bounds.
                    let offset = i64::from(at!(pointer) as i32) + i64::from(at!(index) as i32) * i64::from(stride);
                    at!(to) =
                        at!(pointer) >> 32 << 32 | u64::from(offset.clamp(i32::MIN.into(), i32::MAX.into()) as u32);
                }
                Op::AddressOf { to, pointer } => at!(to) = self.memory.address_of(at!(pointer)),
                Op::PointerTo { to, address } => at!(to) = self.memory.pointer_to(at!(address)),
                Op::Load { scalar, to, pointer, extra } => {
                    at!(to) = wrapped(scalar, access!(false, self.memory.load(at!(pointer), extra, scalar.size())));
                }
                Op::Store { scalar, from, pointer, extra } => {
                    access!(true, self.memory.store(at!(pointer), extra, scalar.size(), at!(from)))
                }
                Op::Copy { to, from, bytes } => {
                    spend!(u64::from(bytes / 256));
                    let writes = self.memory.load(at!(to), bytes.saturating_sub(1), 1).is_err();
                    access!(writes, self.memory.copy(at!(to), from.map(|from| at!(from)), bytes));
                }
                Op::Atomic { operation, scalar, to, pointer, operands: [first, last] } => {
                    let old = wrapped(scalar, access!(true, self.memory.load(at!(pointer), 0, scalar.size())));
                    let replaces =
                        |operator| if binary(operator, scalar, at!(first), old) != 0 { at!(last) } else { old };
                    let new = match operation {
                        Atomic::Combine(operator) => binary(operator, scalar, old, at!(first)),
                        Atomic::Min => replaces(Binary::Less),
                        Atomic::Max => replaces(Binary::Greater),
                        Atomic::CompareExchange => replaces(Binary::Equal),
                        Atomic::Exchange => at!(first),
                    };
                    let _ = self.memory.store(at!(pointer), 0, scalar.size(), new);
                    at!(to) = old;
                }
                Op::Print(ref call) => print(call, registers, &self.memory, &mut self.result.printed),
                Op::Jump { label } => {
                    let target = code.labels[label as usize] as usize;
                    if target < next {
                        spend!(1 + (next - target) as u64 / 64);
                    }
                    next = target;
                }
                Op::JumpIfZero { condition, label } if at!(condition) == 0 => {
                    next = code.labels[label as usize] as usize
                }
                Op::JumpIfZero { .. } => {}
                Op::Call { label, link } => {
                    spend!(1);
                    (at!(link), next) = (next as u64, code.labels[label as usize] as usize);
                }
                Op::Return { link } => next = at!(link) as usize,
                Op::Barrier => {
                    spend!(1);
                    return Ok(next as u32);
                }
                Op::End => return Ok(ENDED),
            }
        }
    }

    #[cold]
    fn report_stray(&mut self, line: u32, Stray { object, offset }: &Stray, writes: bool, item: Ids) {
        let fault = object.as_ref().map_or(Fault::NullPointer, |object| Fault::OutOfBounds {
            buffer: object.name.to_string(),
            index: offset.div_euclid(object.element_bytes.into()),
            length: object.bytes / object.element_bytes,
            writes,
        });
        self.result.report(line, fault, item);
    }
}
