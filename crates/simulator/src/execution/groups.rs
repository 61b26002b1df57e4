//! Takes the work-items of a launch through the code, group by group and barrier by barrier.

use std::ops::ControlFlow;

use super::batch::{Batch, Order, Track};
use super::machine::Machine;
use crate::activity::Activity;
use crate::group::{Group, group_count};
use crate::inspection::event::Event;
use crate::lanes::{Busy, LANES, Mask, WARP_LANES};
use crate::limits::{Budget, Halt};
use crate::registers::Registers;

/// Work is counted in steps and work-items together. This much takes about a fifth of a second one by one.
const SMALL_WORK: u64 = 2_000_000;
const WORK_BETWEEN_REPORTS: u64 = 4_000_000;
/// When one item never ends, each of the others still gets so many steps, to show its bugs.
const STEPS_AFTER_A_HALT: u64 = 500;

/// Runs groups on a machine, one after another.
pub struct Runner {
    /// There is one for each `LANES` work-items if a whole group is alive at once. Otherwise all use the first.
    batches: Vec<Batch>,
    budget: Budget,
    items_done: u32,
    work_at_last_report: u64,
}

impl Runner {
    /// It fills the constants.
    pub fn new(machine: &mut Machine, budget: Budget) -> Result<Self, Halt> {
        let mut batch = Batch::new(machine.code, Registers::new(&machine.first_registers));
        if machine.group.is_some() {
            batch.fill(0, 1, 0);
            machine.run_lanes(&mut batch, Mask::of_lane(0))?;
            machine.activity = Activity::default();
        }
        Ok(Self { batches: vec![batch], budget, items_done: 0, work_at_last_report: 0 })
    }

    pub fn items_done(&self) -> u32 {
        self.items_done
    }

    pub fn work(&self, machine: &Machine) -> u64 {
        machine.steps_taken + u64::from(self.items_done)
    }

    /// Runs every group, in lockstep unless the stepper follows it.
    ///
    /// If a bug or an atomic makes the order matter early on, it starts again and takes the first groups one by one.
    /// So a small launch has one result, which is the one that the stepper shows.
    pub fn run_all(&mut self, machine: &mut Machine, progress: &dyn Fn(u32) -> ControlFlow<()>) -> Result<(), Halt> {
        let groups = group_count(machine.range);
        let mut work_one_by_one = 0;
        machine.can_undo = true;
        let mut number = 0;
        while number < groups {
            let is_followed = machine.events.as_ref().is_some_and(|events| events.has_observer());
            let is_one_by_one = is_followed || self.work(machine) < work_one_by_one;
            let outcome = self.run(machine, number, if is_one_by_one { Order::OneByOne } else { Order::Lockstep });
            number += 1;
            machine.can_undo &= self.work(machine) <= SMALL_WORK;
            if machine.can_undo && !is_one_by_one && (machine.order_has_mattered || outcome.is_err()) {
                machine.undo();
                self.items_done = 0;
                work_one_by_one = SMALL_WORK;
                number = 0;
                continue;
            }
            outcome?;
            self.report_progress(machine, progress)?;
        }
        Ok(())
    }

    /// Runs only these groups, until one halts.
    pub fn run_each(
        &mut self,
        machine: &mut Machine,
        numbers: &mut dyn Iterator<Item = u32>,
        order: Order,
        progress: &dyn Fn(u32) -> ControlFlow<()>,
    ) -> Result<(), Halt> {
        for number in numbers {
            self.run(machine, number, order)?;
            self.report_progress(machine, progress)?;
        }
        Ok(())
    }

    fn report_progress(&mut self, machine: &Machine, progress: &dyn Fn(u32) -> ControlFlow<()>) -> Result<(), Halt> {
        if self.work(machine) > self.work_at_last_report + WORK_BETWEEN_REPORTS {
            self.work_at_last_report = self.work(machine);
            if progress(self.items_done).is_break() {
                return Err(Halt::Cancelled);
            }
        }
        Ok(())
    }

    pub fn run(&mut self, machine: &mut Machine, number: u32, order: Order) -> Result<(), Halt> {
        let group = Group::nth(machine.range, number);
        let allowed = self.budget.group_steps.min(self.budget.launch_steps - machine.steps_taken);
        machine.steps_left = allowed;
        machine.order = order;
        machine.order_has_mattered = false;
        machine.start_group(group);
        let outcome = self.run_phases(machine, group.item_count());
        machine.steps_taken += if outcome.is_ok() { allowed - machine.steps_left } else { allowed };
        self.items_done += group.item_count();
        outcome
    }

    /// Every item gets its turn in a phase, even after one has halted. The first halt is the result.
    fn run_phases(&mut self, machine: &mut Machine, items: u32) -> Result<(), Halt> {
        let batch_count = (items as usize).div_ceil(LANES);
        while machine.has_barriers && self.batches.len() < batch_count {
            self.batches.push(Batch::new(machine.code, Registers::new(&machine.first_registers)));
        }
        let mut is_first_phase = true;
        loop {
            let mut outcome = Ok(());
            for index in 0..batch_count {
                let batch = &mut self.batches[if machine.has_barriers { index } else { 0 }];
                if is_first_phase {
                    let first_item = index * LANES;
                    batch.fill(first_item as u32, LANES.min(items as usize - first_item), machine.code.entry);
                }
                machine.run_to_next_barrier(batch, &mut outcome);
            }
            outcome?;
            machine.emit(Event::GroupGathers);
            if !machine.has_barriers || !machine.pass_barrier(&mut self.batches[..batch_count]) {
                return Ok(());
            }
            is_first_phase = false;
        }
    }
}

impl Machine<'_> {
    fn start_group(&mut self, group: Group) {
        self.group = Some(group);
        self.list_local_ids();
        self.memory.reset_local(self.code.zeroes_local_memory);
        if let Some(checker) = &mut self.race_checker {
            checker.start_group(&group);
        }
        if let Some(counter) = &mut self.cost_counter {
            counter.start_group(group);
        }
        if self.events.as_ref().is_some_and(|events| !events.has_observer()) {
            self.events = None;
        }
        if let Some(events) = &mut self.events {
            events.emit(Event::GroupStarts { first_item: group.item(0).index });
        }
    }

    fn emit(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.emit(event);
        }
    }

    /// `outcome` keeps the first halt.
    fn run_to_next_barrier(&mut self, batch: &mut Batch, outcome: &mut Result<(), Halt>) {
        let order = self.order;
        let goes_by_warps = order == Order::OneByOne || self.needs_warps_in_turn;
        let together = if goes_by_warps { self.together.min(WARP_LANES) } else { self.together };
        for first in (0..batch.lanes.count() as usize).step_by(together) {
            if outcome.is_err() {
                self.steps_left = STEPS_AFTER_A_HALT * together as u64;
            }
            let result = self.run_lanes(batch, Mask::of_range(first..first + together));
            self.order = order;
            if outcome.is_ok() {
                *outcome = result;
            }
        }
    }

    /// Runs these lanes until each is at a barrier or its end.
    fn run_lanes(&mut self, batch: &mut Batch, lanes: Mask) -> Result<(), Halt> {
        let mut outcome = Ok(());
        // Lanes that wait for each other come back again and again, and must not get new steps each time.
        let mut given_last_steps = Mask::NONE;
        self.running.last_ordered_lane = 0;
        batch.release(self.code, lanes);
        loop {
            while let Some(track) = batch.take_next(self.order) {
                if outcome.is_err() {
                    self.steps_left += STEPS_AFTER_A_HALT * u64::from((track.lanes - given_last_steps).count());
                    given_last_steps |= track.lanes;
                }
                self.show_resuming(batch, track);
                outcome = outcome.and(self.resume(batch, track));
                if self.order == Order::Lockstep {
                    self.finish_warp_operations(batch);
                }
            }
            let goes_on = self.finish_warp_operations(batch)
                || batch.resume_spinning(self.code)
                || self.force_warp_operation(batch);
            if !goes_on {
                break;
            }
        }
        self.flush_printed();
        self.activity.busy_items += u64::from(std::mem::take(&mut self.running.busy_lanes).count());
        outcome
    }

    fn show_resuming(&mut self, batch: &mut Batch, track: Track) {
        let (Some(events), Some(group)) = (&mut self.events, &self.group) else { return };
        events.item_resumes(group.item(batch.first_item + track.lanes.first() as u32), track.site);
        // The stepper must not show what the lane's last item left in the variables.
        if track.site == self.code.entry && events.follows_item() {
            let lane = &Busy::new(track.lanes);
            for register in events.variable_registers() {
                batch.registers.fill(register, lane, self.first_registers[register as usize].value);
            }
        }
    }
}
