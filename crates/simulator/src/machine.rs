//! Takes the work-items of a launch through the code, group by group and barrier by barrier.

use std::ops::ControlFlow;

use ndrange_compiler::Dialect;
use ndrange_compiler::types::{Space, Type};
use ndrange_findings::{Fault, KernelRun};
use ndrange_launch::{Ids, Part, Range, WorkItem, linear, per_axis, unlinear, volume};
use ndrange_values::Argument;

use crate::activity::Activity;
use crate::bytecode::{Code, Object, Op, Value};
use crate::event::{Event, Observer};
use crate::limits::{Budget, Halt};
use crate::lockstep::Lockstep;
use crate::memory::Memory;
use crate::narrator::Narrator;
use crate::races::Races;
use crate::runner::{Runner, WARP};

const STEPS_BETWEEN_REPORTS: u64 = 2_000_000;
/// When one item never ends, each of the others still gets so many, to show its bugs.
const LAST_STEPS: u64 = 500;

/// Where a work-item goes on.
#[derive(Clone, Copy, PartialEq)]
pub struct Pause {
    pub next: u32,
    /// A hash of the calls that led here, since one barrier reached through two calls is two barriers.
    pub path: u32,
    /// The flags of the barrier that it waits at.
    pub fences: u64,
}

pub struct Machine<'a> {
    pub code: &'a Code,
    pub range: &'a Range,
    pub memory: Memory,
    /// The pointer to each global buffer.
    buffers: Vec<Option<u64>>,
    /// The number of each parameter's object.
    pub parameters: std::ops::Range<usize>,
    first_registers: Vec<Value>,
    /// Work-items alive at once: a whole group if there are barriers, and otherwise one.
    slots: usize,
    /// Whether lanes wait for each other between barriers.
    has_warps: bool,
    pub steps_left: u64,
    /// All that the groups have taken so far.
    pub steps: u64,
    /// Whether only the first two groups and the last run.
    pub is_sampling: bool,
    pub activity: Activity,
    pub checks: bool,
    pub races: Option<Races<'a>>,
    pub narrator: Option<Narrator<'a>>,
    pub lockstep: Option<Lockstep<'a>>,
    pub result: KernelRun,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, range: &'a Range, arguments: &[Argument], check: bool) -> Result<Self, Halt> {
        let has_barriers = code.ops.iter().any(|op| matches!(op, Op::Barrier { .. } | Op::Warp { .. }));
        let slots = if has_barriers { volume(range.group) as usize } else { 1 };
        let mut memory = Memory::new(size_of_val(&code.registers[..]) as u64 * slots as u64);
        memory.check_room()?;
        for object in &code.objects {
            memory.add(object.clone(), None, slots)?;
        }
        let mut first_registers = code.registers.clone();
        let mut buffers = Vec::new();
        for (parameter, argument) in code.parameters.iter().zip(arguments) {
            let is_buffer = argument.buffer().is_some();
            let (bytes, contents) = match argument {
                Argument::Value(bytes) => (bytes.len() as u32, Some(bytes.clone())),
                Argument::Buffer(bytes) | Argument::Image(bytes, _) => (bytes.len() as u32, Some(bytes.to_vec())),
                Argument::Local(bytes) => (*bytes, None),
            };
            let object = parameter.buffer.clone().unwrap_or_else(|| Object::plain(Space::Constant, Type::Void));
            let object = argument.image().into_iter().fold(object, Object::holding_image);
            let pointer = memory.add(Object { bytes, ..object }, contents, slots)?;
            first_registers[parameter.register as usize].bits = pointer;
            buffers.push(is_buffer.then_some(pointer));
        }
        Ok(Self {
            races: check.then(|| Races::new(code, &memory, has_barriers)),
            narrator: None,
            lockstep: None,
            checks: check,
            code,
            range,
            memory,
            parameters: code.objects.len() + 1..code.objects.len() + 1 + buffers.len(),
            buffers,
            first_registers,
            slots,
            has_warps: code.ops.iter().any(|op| matches!(op, Op::Warp { .. })),
            steps_left: Budget::default().group_steps,
            steps: 0,
            is_sampling: false,
            activity: Activity::default(),
            result: KernelRun::default(),
        })
    }

    pub fn objects(&self) -> Vec<Object> {
        self.memory.objects().cloned().collect()
    }

    pub fn finish(mut self) -> KernelRun {
        self.result.rank_findings();
        self.result.buffers =
            self.buffers.iter().map(|pointer| pointer.map(|pointer| self.memory.take(pointer).into())).collect();
        self.result
    }

    /// Fills the constants, and gives the registers of all work-items that are alive at once.
    pub fn start(&mut self) -> Result<Vec<Value>, Halt> {
        let mut registers = self.first_registers.repeat(self.slots);
        if let Some(part) = self.range.parts.first() {
            let nobody = Runner { part, ids: WorkItem::default(), global_id: part.offset, index: u32::MAX };
            self.resume(&mut registers, Pause { next: 0, path: 0, fences: 0 }, &nobody)?;
        }
        Ok(registers)
    }

    /// Gives the number of its items.
    pub fn run_group_within(
        &mut self,
        budget: Budget,
        registers: &mut [Value],
        part: &Part,
        group: Ids,
    ) -> Result<u32, Halt> {
        let allowed = budget.group_steps.min(budget.launch_steps - self.steps);
        self.steps_left = allowed;
        let items = self.run_group(registers, part, group);
        self.steps += if items.is_ok() { allowed - self.steps_left } else { allowed };
        items
    }

    pub fn run(
        &mut self,
        budget: Budget,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
        observer: Option<&'a mut dyn Observer>,
    ) -> Result<(), Halt> {
        let mut registers = self.start()?;
        self.narrator = observer.map(|observer| Narrator::new(observer, self.code, &self.memory));
        let mut done = 0;
        let mut reported_at = 0;
        for part in &self.range.parts {
            if let Some(races) = &mut self.races {
                races.start_enqueue();
            }
            let count = volume(part.groups());
            let chosen = if self.is_sampling {
                (0..count.min(2)).chain(count.max(3) - 1..count)
            } else {
                (0..count).chain(0..0)
            };
            for group in chosen.map(|index| unlinear(index, part.groups())) {
                done += self.run_group_within(budget, &mut registers, part, group)?;
                if self.steps - reported_at > STEPS_BETWEEN_REPORTS {
                    reported_at = self.steps;
                    if progress(done).is_break() {
                        return Err(Halt::Cancelled);
                    }
                }
            }
        }
        Ok(())
    }

    fn tell(&mut self, event: Event) {
        if let Some(narrator) = &mut self.narrator {
            narrator.tell(event);
        }
    }

    /// Up to its next barrier, or to its end, which gives `None`.
    fn run_item(&mut self, registers: &mut [Value], from: Pause, runner: &Runner) -> Result<Option<Pause>, Halt> {
        self.memory.slot = if self.slots > 1 { runner.ids.local_index as usize } else { 0 };
        let width = self.first_registers.len();
        let own = &mut registers[self.memory.slot * width..][..width];
        if let Some(narrator) = &mut self.narrator {
            narrator.resume(runner, from.next);
            // The stepper must not show what the slot's last item left in the variables.
            if from.next == self.code.entry && narrator.follows_item() {
                own.copy_from_slice(&self.first_registers);
            }
        }
        self.resume(own, from, runner)
    }

    #[inline]
    fn run_lane(&mut self, registers: &mut [Value], runner: &Runner, pause: &mut Option<Pause>) -> Result<(), Halt> {
        *pause = pause.map_or(Ok(None), |from| self.run_item(registers, from, runner))?;
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.end_lane(runner.index, runner.ids.local_index);
        }
        Ok(())
    }

    /// The lanes take turns, until each is at a barrier or its end.
    fn run_warp(
        &mut self,
        registers: &mut [Value],
        runners: &[Runner],
        pauses: &mut [Option<Pause>],
    ) -> Result<(), Halt> {
        // Counting needs each lane's path in one piece.
        let mut ready = u32::MAX;
        let mut paths = vec![Vec::new(); runners.len()];
        while ready != 0 {
            for lane in (0..runners.len()).filter(|lane| ready >> lane & 1 == 1) {
                let start = self.lockstep.as_ref().map_or(0, |lockstep| lockstep.paths.len());
                pauses[lane] = pauses[lane].map_or(Ok(None), |from| self.run_item(registers, from, &runners[lane]))?;
                paths[lane].extend(self.lockstep.iter_mut().flat_map(|lockstep| lockstep.paths.drain(start..)));
            }
            ready = self.serve_warp(registers, runners, pauses);
        }
        if let Some(lockstep) = &mut self.lockstep {
            for (runner, path) in runners.iter().zip(paths) {
                lockstep.paths.extend(path);
                lockstep.end_lane(runner.index, runner.ids.local_index);
            }
        }
        Ok(())
    }

    fn run_group(&mut self, registers: &mut [Value], part: &Part, group: Ids) -> Result<u32, Halt> {
        let size = part.local_size(group);
        let runner = |local_index: u32| {
            let local = unlinear(local_index, size);
            let global = per_axis(|axis| group[axis] * part.local[axis] + local[axis]);
            let ids = WorkItem { global, local, group, local_index };
            Runner { part, ids, global_id: part.global_id(&ids), index: part.first_index + linear(global, part.size) }
        };
        let runners = Vec::from_iter((0..volume(size)).map(runner));
        self.memory.reset_local(self.code.zeroes_local);
        if let Some(races) = &mut self.races {
            races.start_group();
        }
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.start_group(volume(size));
        }
        self.narrator.take_if(|narrator| !narrator.is_heard());
        self.tell(Event::GroupStarts { leader: runners[0].index });
        // `None` for a work-item that has finished.
        let mut pauses = vec![Some(Pause { next: self.code.entry, path: 0, fences: 0 }); volume(size) as usize];
        loop {
            let mut halt = None;
            let together = if self.has_warps { WARP } else { 1 };
            for (runners, pauses) in runners.chunks(together).zip(pauses.chunks_mut(together)) {
                let outcome = if self.has_warps {
                    self.run_warp(registers, runners, pauses)
                } else {
                    self.run_lane(registers, &runners[0], &mut pauses[0])
                };
                halt = halt.or(outcome.err());
                if halt.is_some() {
                    self.steps_left = LAST_STEPS;
                }
            }
            halt.map_or(Ok(()), Err)?;
            self.tell(Event::GroupGathers);
            let Some((waiting, barrier)) = (0..).zip(&pauses).find_map(|(index, pause)| Some((index, (*pause)?)))
            else {
                return Ok(volume(size));
            };
            if let Some(races) = &mut self.races {
                races.pass_barrier(barrier.fences);
            }
            let line = |pause: Pause| self.code.lines[pause.next as usize - 1];
            for (absent, pause) in (0..).zip(&pauses).filter(|(_, pause)| **pause != Some(barrier)) {
                // Looking at those that have finished costs time too.
                self.steps_left = self.steps_left.saturating_sub(1);
                // CUDA's barrier waits only for the threads that have not ended.
                if pause.is_none() && self.code.dialect == Dialect::Cuda {
                    continue;
                }
                let waiting = runner(waiting).global_id;
                let fault = match pause {
                    Some(own) if (own.next, own.path) == (barrier.next, barrier.path) => {
                        Fault::BarrierFlags { waiting }
                    }
                    _ => Fault::BarrierDivergence { waiting, elsewhere: pause.map(line) },
                };
                self.result.report(line(barrier), fault, 1, &[runner(absent).global_id]);
            }
        }
    }
}
