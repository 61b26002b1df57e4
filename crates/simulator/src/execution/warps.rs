//! What the lanes of a warp do together: shuffles, votes and `__syncwarp`.
//!
//! Within a warp, lanes are numbered from 0 and a mask has 32 bits, as in CUDA.

use ndrange_compiler::ir::WarpOperation;
use ndrange_findings::{Doubt, Fault};
use ndrange_text::sort_by_key;

use super::batch::{Batch, Track};
use super::machine::Machine;
use crate::bytecode::{Op, Site, WarpCall};
use crate::lanes::{Busy, Mask, WARP_LANES};
use crate::value::{Origin, Unset, Value};

/// Lanes of one warp that wait at the same kind of operation, with the same mask.
struct Meeting {
    /// Where the first of them waits. The others may be at other instructions.
    site: Site,
    operation: WarpOperation,
    /// The number of the warp's lane 0 in its batch.
    first_lane: usize,
    mask: u32,
    present: u32,
    /// The lanes that they wait for in vain. A lane that has ended is not waited for.
    absent: u32,
}

fn has_lane(mask: u32, lane: usize) -> bool {
    (mask >> lane) & 1 == 1
}

impl Machine<'_> {
    fn warp_call_at(&self, site: Site) -> WarpCall {
        let Op::Warp(call) = self.code.ops[site] else { unreachable!("only a warp operation is waited at") };
        call
    }

    /// Finishes each operation whose lanes have all come, and says whether there was one.
    pub fn finish_warp_operations(&mut self, batch: &mut Batch) -> bool {
        let mut has_finished = false;
        sort_by_key(&mut batch.at_warp_operations, |waiting| self.code.place_of(waiting.site));
        for index in 0..batch.at_warp_operations.len() {
            let Track { site, mut lanes } = batch.at_warp_operations[index];
            while !lanes.is_empty() {
                let meeting = self.meeting_of(batch, site, lanes.first());
                lanes -= Mask::of_warp(meeting.first_lane, meeting.present);
                // One by one, lanes that were held up on their way to an `__activemask` would be missing from it.
                let is_early = meeting.operation == WarpOperation::ActiveMask
                    && batch.has_ready_before(self.code, site, Mask::of_warp(meeting.first_lane, u32::MAX));
                if meeting.absent == 0 && !is_early {
                    self.finish_meeting(batch, &meeting);
                    has_finished = true;
                }
            }
        }
        batch.at_warp_operations.retain(|waiting| !waiting.lanes.is_empty());
        has_finished
    }

    /// For when no lane can run. It finishes the earliest operation without its absent lanes, if any lane waits at one.
    pub fn force_warp_operation(&mut self, batch: &mut Batch) -> bool {
        let Some(&earliest) = batch.at_warp_operations.iter().min_by_key(|waiting| waiting.site) else { return false };
        let meeting = self.meeting_of(batch, earliest.site, earliest.lanes.first());
        self.finish_meeting(batch, &meeting);
        batch.at_warp_operations.retain(|waiting| !waiting.lanes.is_empty());
        true
    }

    /// `lane` is one of the batch that waits at `site`.
    fn meeting_of(&self, batch: &Batch, site: Site, lane: usize) -> Meeting {
        let call = self.warp_call_at(site);
        let first_lane = lane / WARP_LANES * WARP_LANES;
        let mask = batch.registers.bits(call.mask, lane) as u32;
        let is_active_mask = call.operation == WarpOperation::ActiveMask;
        let mut present = 0;
        for waiting in &batch.at_warp_operations {
            let other = self.warp_call_at(waiting.site);
            let lanes = waiting.lanes & Mask::of_warp(first_lane, u32::MAX);
            if other.operation == call.operation && (!is_active_mask || waiting.site == site) && !lanes.is_empty() {
                present |=
                    batch.registers.lanes_holding(other.mask, &Busy::new(lanes), mask.into()).in_warp(first_lane);
            }
        }
        let absent = if is_active_mask { 0 } else { mask & batch.alive.in_warp(first_lane) & !present };
        Meeting { site, operation: call.operation, first_lane, mask, present, absent }
    }

    /// Gives the lanes their results, and lets them go on.
    fn finish_meeting(&mut self, batch: &mut Batch, meeting: &Meeting) {
        let Meeting { first_lane, .. } = *meeting;
        let present = Mask::of_warp(first_lane, meeting.present);
        let mut values = [Value::default(); WARP_LANES];
        for waiting in &batch.at_warp_operations {
            let value = self.warp_call_at(waiting.site).value;
            for lane in waiting.lanes & present {
                values[lane % WARP_LANES] = batch.registers.get(value, lane);
            }
        }
        let shared = match meeting.operation {
            WarpOperation::Ballot => meeting.vote(&values, &|bits| bits != 0),
            _ => Value::new(meeting.present.into()),
        };
        for index in 0..batch.at_warp_operations.len() {
            let Track { site, lanes } = batch.at_warp_operations[index];
            let call = self.warp_call_at(site);
            for lane in lanes & present {
                let result = match meeting.operation {
                    WarpOperation::Synchronize | WarpOperation::ActiveMask | WarpOperation::Ballot => shared,
                    WarpOperation::Match => meeting.vote(&values, &|bits| bits == values[lane % WARP_LANES].bits),
                    _ => {
                        let width = batch.registers.bits(call.width, lane);
                        meeting.shuffled(&values, lane % WARP_LANES, batch.registers.get(call.selector, lane), width)
                    }
                };
                batch.registers.set(call.to, lane, result);
            }
            batch.at_warp_operations[index].lanes -= present;
            batch.make_ready(self.code, Track { site: site + 1, lanes: lanes & present });
        }
        self.check_meeting(batch, meeting);
        if meeting.operation != WarpOperation::ActiveMask {
            self.flush_printed();
        }
    }

    fn check_meeting(&mut self, batch: &mut Batch, meeting: &Meeting) {
        let first_item = batch.first_item + meeting.first_lane as u32;
        let ended = meeting.mask & (batch.lanes - batch.alive).in_warp(meeting.first_lane);
        let counts = &mut batch.gone_past_warp_operations[meeting.first_lane..];
        let lane = meeting.present.trailing_zeros();
        let went_past = Mask::of_warp(0, ended).into_iter().find(|&other| counts[other] > counts[lane as usize]);
        if let Some(other) = went_past
            && meeting.operation != WarpOperation::ActiveMask
        {
            let absent = self.running_group().item(first_item + other as u32).global_id;
            self.warn(Doubt::LaneWentPast { absent }, meeting.site, first_item + lane);
        }
        // Lanes that are here together have come equally far, whichever way they took.
        let furthest = Mask::of_warp(0, meeting.present).into_iter().map(|lane| counts[lane]).max().unwrap_or(0);
        for lane in Mask::of_warp(0, meeting.present) {
            counts[lane] = furthest;
        }
        let first_absent = Mask::of_warp(0, meeting.absent).into_iter().next();
        let absent = first_absent.map(|lane| self.running_group().item(first_item + lane as u32).global_id);
        let at_fault = if absent.is_some() { meeting.present } else { meeting.present & !meeting.mask };
        for lane in Mask::of_warp(0, at_fault) {
            self.report_fault(Fault::WarpMask { absent }, meeting.site, first_item + lane as u32);
        }
        if let Some(checker) = &mut self.race_checker
            && meeting.operation == WarpOperation::Synchronize
        {
            checker.clock.pass_warp_barrier(first_item, meeting.present);
        }
    }
}

impl Meeting {
    /// The mask of the lanes that take part, and whose value passes a test.
    fn vote(&self, values: &[Value; WARP_LANES], test: &dyn Fn(u64) -> bool) -> Value {
        let mut result = Value::new(0);
        for lane in Mask::of_warp(0, self.present & self.mask) {
            result = result.depending_on(values[lane]);
            if test(values[lane].bits) {
                result.bits |= 1 << lane;
            }
        }
        result
    }

    /// `width` cuts the warp into segments, and past its edge a lane reads its own value.
    fn shuffled(&self, values: &[Value; WARP_LANES], lane: usize, selector: Value, width: u64) -> Value {
        let given = selector.bits as usize % WARP_LANES;
        // A width is a power of two, so these bits number a lane within its segment.
        let within_segment = (width as usize).wrapping_sub(1) % WARP_LANES;
        let segment_start = lane & !within_segment;
        let wanted = match self.operation {
            WarpOperation::ShuffleUp if lane < segment_start + given => lane,
            WarpOperation::ShuffleUp => lane - given,
            WarpOperation::ShuffleDown => lane + given,
            WarpOperation::ShuffleXor => lane ^ given,
            _ => segment_start | (given & within_segment),
        };
        let source = if wanted <= segment_start | within_segment { wanted } else { lane };
        if has_lane(self.present & self.mask, source) {
            values[source].depending_on(selector)
        } else {
            Value { bits: 0, unset: Unset::new(Origin::IDLE_LANE, 0) }
        }
    }
}
