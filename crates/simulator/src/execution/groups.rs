//! Takes the work-items of a launch through the code, group by group and barrier by barrier.
//!
//! Between its turns, a work-item has a `Pause`, or `None` once it has ended.

use std::ops::ControlFlow;

use ndrange_findings::Fault;
use ndrange_launch::{Ids, Part, WorkItem, unlinear, volume};

use super::machine::{Machine, Pause};
use crate::inspection::emitter::EventEmitter;
use crate::inspection::event::{Event, Observer};
use crate::item::{RunningItem, WARP_LANES, has_lane};
use crate::limits::{Budget, Halt};
use crate::value::Value;

const STEPS_BETWEEN_REPORTS: u64 = 2_000_000;
/// When one item never ends, each of the others still gets so many steps, to show its bugs.
const STEPS_AFTER_A_HALT: u64 = 500;
/// A sample has the first two groups of each enqueue, and the last.
pub const SAMPLED_GROUPS: u32 = 3;

/// Which groups of each enqueue run.
#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    All,
    Sample,
}

impl Groups {
    fn indices(self, count: u32) -> impl Iterator<Item = u32> {
        let chosen = if self == Self::Sample { count.min(SAMPLED_GROUPS) } else { count };
        // Whichever are left out, the last group runs.
        (0..chosen).map(move |index| if index + 1 == chosen { count - 1 } else { index })
    }
}

impl<'a> Machine<'a> {
    pub fn run(
        &mut self,
        groups: Groups,
        budget: Budget,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
        observer: Option<&'a mut dyn Observer>,
    ) -> Result<(), Halt> {
        let mut registers = self.start()?;
        self.events = observer.map(|observer| EventEmitter::new(observer, self.code, &self.memory));
        let mut items_done = 0;
        let mut steps_at_last_report = 0;
        for part in &self.range.parts {
            if let Some(checker) = &mut self.race_checker {
                checker.clock.start_enqueue();
            }
            for index in groups.indices(volume(part.groups())) {
                items_done += self.run_group_within(budget, &mut registers, part, unlinear(index, part.groups()))?;
                if self.steps_taken - steps_at_last_report > STEPS_BETWEEN_REPORTS {
                    steps_at_last_report = self.steps_taken;
                    if progress(items_done).is_break() {
                        return Err(Halt::Cancelled);
                    }
                }
            }
        }
        Ok(())
    }

    /// Fills the constants, and gives the registers of all work-items that are alive at once.
    pub fn start(&mut self) -> Result<Vec<Value>, Halt> {
        let mut registers = self.first_registers.repeat(self.slots);
        if let Some(part) = self.range.parts.first() {
            let nobody = RunningItem { part, ids: WorkItem::default(), global_id: part.offset, index: u32::MAX };
            self.resume(&mut registers, Pause::before(0), &nobody)?;
        }
        Ok(registers)
    }

    /// Gives the number of the group's items.
    pub fn run_group_within(
        &mut self,
        budget: Budget,
        registers: &mut [Value],
        part: &Part,
        group: Ids,
    ) -> Result<u32, Halt> {
        let allowed = budget.group_steps.min(budget.launch_steps - self.steps_taken);
        self.steps_left = allowed;
        let items = self.run_group(registers, part, group);
        self.steps_taken += if items.is_ok() { allowed - self.steps_left } else { allowed };
        items
    }

    fn run_group(&mut self, registers: &mut [Value], part: &Part, group: Ids) -> Result<u32, Halt> {
        let size = part.local_size(group);
        let items = Vec::from_iter((0..volume(size)).map(|index| RunningItem::new(part, group, size, index)));
        self.start_group(&items);
        let mut pauses = vec![Some(Pause::before(self.code.entry)); items.len()];
        loop {
            self.run_to_next_barrier(registers, &items, &mut pauses)?;
            self.emit(Event::GroupGathers);
            let first_waiting = items.iter().zip(&pauses).find_map(|(item, &pause)| Some((item, pause?)));
            let Some((waiting, barrier)) = first_waiting else { return Ok(volume(size)) };
            if let Some(checker) = &mut self.race_checker {
                checker.clock.pass_barrier(barrier.fences);
            }
            for (item, &pause) in items.iter().zip(&pauses) {
                if pause != Some(barrier) {
                    self.report_absent(item, pause, waiting.global_id, barrier);
                }
            }
        }
    }

    fn start_group(&mut self, items: &[RunningItem]) {
        self.memory.reset_local(self.code.zeroes_local_memory);
        if let Some(checker) = &mut self.race_checker {
            checker.clock.start_group();
        }
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.start_group(items.len());
        }
        if self.events.as_ref().is_some_and(|events| !events.has_observer()) {
            self.events = None;
        }
        self.emit(Event::GroupStarts { first_item: items[0].index });
    }

    fn emit(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.emit(event);
        }
    }

    /// `item` is not at the barrier where the item `waiting` is.
    fn report_absent(&mut self, item: &RunningItem, pause: Option<Pause>, waiting: Ids, barrier: Pause) {
        // Looking at those that have ended costs time too.
        self.steps_left = self.steps_left.saturating_sub(1);
        let lines = &self.code.lines;
        let fault = match pause {
            None if self.code.barrier_skips_ended_items => return,
            None => Fault::BarrierDivergence { waiting, elsewhere: None },
            Some(pause) if pause.next == barrier.next && pause.call_path == barrier.call_path => {
                Fault::BarrierFlags { waiting }
            }
            Some(pause) => Fault::BarrierDivergence { waiting, elsewhere: Some(lines[pause.site()]) },
        };
        self.result.report(lines[barrier.site()], fault, 1, &[item.global_id]);
    }

    /// Every item gets its turn, even after one has halted. The first halt is the result.
    #[inline]
    fn run_to_next_barrier(
        &mut self,
        registers: &mut [Value],
        items: &[RunningItem],
        pauses: &mut [Option<Pause>],
    ) -> Result<(), Halt> {
        let mut result = Ok(());
        let together = if self.has_warp_operations { WARP_LANES } else { 1 };
        for (items, pauses) in items.chunks(together).zip(pauses.chunks_mut(together)) {
            let outcome = if self.has_warp_operations {
                self.run_warp(registers, items, pauses)
            } else {
                self.run_lane(registers, &items[0], &mut pauses[0])
            };
            result = result.and(outcome);
            if result.is_err() {
                self.steps_left = STEPS_AFTER_A_HALT;
            }
        }
        result
    }

    #[inline]
    fn run_lane(&mut self, registers: &mut [Value], item: &RunningItem, pause: &mut Option<Pause>) -> Result<(), Halt> {
        if let Some(from) = *pause {
            *pause = self.run_item(registers, from, item)?;
        }
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.end_lane(item.index, item.ids.local_index);
        }
        Ok(())
    }

    /// The lanes take turns, until each is at a barrier or its end.
    fn run_warp(
        &mut self,
        registers: &mut [Value],
        items: &[RunningItem],
        pauses: &mut [Option<Pause>],
    ) -> Result<(), Halt> {
        // Counting needs each lane's path in one piece, so the pieces are set aside until the end.
        let mut paths = vec![Vec::new(); items.len()];
        let mut ready_lanes = u32::MAX;
        while ready_lanes != 0 {
            for lane in (0..items.len()).filter(|&lane| has_lane(ready_lanes, lane)) {
                let Some(from) = pauses[lane] else { continue };
                let path_start = self.lockstep.as_ref().map_or(0, |lockstep| lockstep.paths.len());
                pauses[lane] = self.run_item(registers, from, &items[lane])?;
                if let Some(lockstep) = &mut self.lockstep {
                    paths[lane].extend(lockstep.paths.drain(path_start..));
                }
            }
            ready_lanes = self.finish_warp_operation(registers, items, pauses);
        }
        if let Some(lockstep) = &mut self.lockstep {
            for (item, path) in items.iter().zip(paths) {
                lockstep.paths.extend(path);
                lockstep.end_lane(item.index, item.ids.local_index);
            }
        }
        Ok(())
    }

    /// Runs one item on the registers and the private memory of its slot.
    fn run_item(&mut self, registers: &mut [Value], from: Pause, item: &RunningItem) -> Result<Option<Pause>, Halt> {
        self.memory.slot = if self.slots > 1 { item.ids.local_index as usize } else { 0 };
        let count = self.first_registers.len();
        let item_registers = &mut registers[self.memory.slot * count..][..count];
        if let Some(events) = &mut self.events {
            events.item_resumes(item, from.next);
            // The stepper must not show what the slot's last item left in the variables.
            if from.next == self.code.entry && events.follows_item() {
                item_registers.copy_from_slice(&self.first_registers);
            }
        }
        self.resume(item_registers, from, item)
    }
}
