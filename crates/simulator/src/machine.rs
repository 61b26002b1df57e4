//! Takes the work-items of a launch through the code, group by group and barrier by barrier.

use crate::runner::Runner;
use ndrange_compiler::types::{Space, Type};
use ndrange_launch::{Ids, Part, Range, WorkItem, linear, per_axis, unlinear, volume};
use ndrange_trace::{Argument, Fault, KernelRun};

use crate::bytecode::{Code, Object, Op, Value};
use crate::inspector::Inspector;
use crate::memory::Memory;
use crate::races::Races;
use crate::simulation::Simulation;
use crate::watch::{Halt, MAX_GROUP_STEPS, Watch};

const STEPS_BETWEEN_REPORTS: u64 = 2_000_000;

/// Where a work-item goes on.
#[derive(Clone, Copy, PartialEq)]
pub struct Pause {
    pub next: u32,
    /// A hash of the calls that led here, since one barrier reached through two calls is two barriers.
    pub path: u32,
}

pub struct Machine<'a> {
    pub code: &'a Code,
    pub range: &'a Range,
    pub memory: Memory,
    /// The pointer to each global buffer.
    buffers: Vec<Option<u64>>,
    first_registers: Vec<Value>,
    /// Work-items alive at once: a whole group if there are barriers, and otherwise one.
    slots: usize,
    pub steps_left: u64,
    /// Of the barrier that was reached last.
    pub fences: u64,
    pub checks: bool,
    pub races: Option<Races>,
    pub inspector: Option<Inspector>,
    pub result: KernelRun,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, range: &'a Range, arguments: Vec<Argument>, watch: &Watch) -> Result<Self, Halt> {
        let has_barriers = code.ops.iter().any(|op| matches!(op, Op::Barrier { .. }));
        let slots = if has_barriers { volume(range.group) as usize } else { 1 };
        let mut memory = Memory::new(size_of_val(&code.registers[..]) as u64 * slots as u64);
        memory.check_room()?;
        for object in &code.objects {
            memory.add(object.clone(), None, slots)?;
        }
        let (mut first_registers, mut buffers) = (code.registers.clone(), Vec::new());
        for (parameter, argument) in code.parameters.iter().zip(arguments) {
            let is_buffer = matches!(argument, Argument::Buffer(_));
            let (bytes, contents) = match argument {
                Argument::Value(bytes) | Argument::Buffer(bytes) => (bytes.len() as u32, Some(bytes)),
                Argument::Local(bytes) => (bytes, None),
            };
            let object = parameter.buffer.clone().unwrap_or_else(|| Object::plain(Space::Constant, Type::Void));
            let pointer = memory.add(Object { bytes, ..object }, contents, slots)?;
            first_registers[parameter.register as usize].bits = pointer;
            buffers.push(is_buffer.then_some(pointer));
        }
        Ok(Self {
            races: watch.check.then(|| Races::new(&memory, has_barriers)),
            inspector: watch.focus.as_ref().and_then(|focus| Inspector::new(focus, range, &memory)),
            checks: watch.check,
            code,
            range,
            memory,
            buffers,
            first_registers,
            slots,
            steps_left: MAX_GROUP_STEPS,
            fences: 0,
            result: KernelRun::default(),
        })
    }

    pub fn run(mut self, watch: &Watch) -> Simulation {
        let halt = self.run_groups(watch).err();
        self.result.rank_findings();
        self.result.buffers =
            self.buffers.iter().map(|pointer| pointer.map(|pointer| self.memory.take(pointer))).collect();
        Simulation {
            halt,
            run: self.result,
            races_unfinished: self.races.is_some_and(|races| races.is_full()),
            inspection: self.inspector.map(Inspector::finish),
        }
    }

    fn run_groups(&mut self, watch: &Watch) -> Result<(), Halt> {
        let mut registers = self.first_registers.repeat(self.slots);
        if let Some(part) = self.range.parts.first() {
            let nobody = Runner { part, ids: WorkItem::default(), global_id: part.offset, index: u32::MAX };
            self.resume(&mut registers, Pause { next: 0, path: 0 }, &nobody)?;
        }
        let (mut done, mut steps, mut reported_at) = (0, 0, 0);
        for part in &self.range.parts {
            self.races.iter_mut().for_each(Races::start_enqueue);
            for group in (0..volume(part.groups())).map(|index| unlinear(index, part.groups())) {
                let budget = watch.group_steps.min(watch.launch_steps - steps);
                self.steps_left = budget;
                done += self.run_group(&mut registers, part, group)?;
                steps += budget - self.steps_left;
                if steps - reported_at > STEPS_BETWEEN_REPORTS {
                    reported_at = steps;
                    (watch.progress)(done);
                }
            }
        }
        Ok(())
    }

    /// Gives the number of its items.
    fn run_group(&mut self, registers: &mut [Value], part: &Part, group: Ids) -> Result<u32, Halt> {
        let size = part.local_size(group);
        let runner = |local_index: u32| {
            let local = unlinear(local_index, size);
            let global = per_axis(|axis| group[axis] * part.local[axis] + local[axis]);
            let ids = WorkItem { global, local, group, local_index };
            Runner { part, ids, global_id: part.global_id(&ids), index: part.first_index + linear(global, part.size) }
        };
        self.memory.forget_local();
        self.races.iter_mut().for_each(Races::start_group);
        self.inspector.iter_mut().for_each(|inspector| inspector.start_group(runner(0).index));
        // `None` for a work-item that has finished.
        let mut pauses = vec![Some(Pause { next: self.code.entry, path: 0 }); volume(size) as usize];
        let width = self.first_registers.len();
        loop {
            for (index, pause) in (0..).zip(&mut pauses) {
                let Some(from) = *pause else { continue };
                self.memory.slot = index as usize % self.slots;
                let (own, runner) = (&mut registers[self.memory.slot * width..][..width], runner(index));
                if from.next == self.code.entry
                    && self.inspector.as_ref().is_some_and(|inspector| inspector.follows(&runner))
                {
                    own.copy_from_slice(&self.first_registers);
                }
                *pause = self.resume(own, from, &runner)?;
            }
            self.inspector.iter_mut().for_each(Inspector::gather);
            let Some((waiting, barrier)) = (0..).zip(&pauses).find_map(|(index, pause)| Some((index, (*pause)?)))
            else {
                return Ok(volume(size));
            };
            self.races.iter_mut().for_each(|races| races.pass_barrier(self.fences));
            let line = |pause: Pause| self.code.lines[pause.next as usize - 1];
            for (absent, pause) in (0..).zip(&pauses).filter(|(_, pause)| **pause != Some(barrier)) {
                // Looking at those that have finished costs time too.
                self.steps_left = self.steps_left.saturating_sub(1);
                let fault = Fault::BarrierDivergence { waiting: runner(waiting).global_id, elsewhere: pause.map(line) };
                self.result.report(line(barrier), fault, 1, &[runner(absent).global_id]);
            }
        }
    }
}
