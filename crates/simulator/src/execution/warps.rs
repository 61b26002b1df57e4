//! What the lanes of a warp do together: shuffles, votes and `__syncwarp`.

use ndrange_compiler::ir::WarpOperation;
use ndrange_findings::Fault;

use super::machine::{Machine, Pause};
use crate::bytecode::{Op, Register, Site};
use crate::item::{RunningItem, WARP_LANES, has_lane, lanes_of};
use crate::value::{Origin, Unset, Value};

/// A lane that waits at a warp operation, with the values of its operands.
#[derive(Clone, Copy)]
struct WaitingLane {
    site: Site,
    operation: WarpOperation,
    to: Register,
    mask: u32,
    value: Value,
    selector: Value,
    width: u32,
}

struct Warp {
    /// `None` for a lane that has ended, or waits at a barrier.
    lanes: [Option<WaitingLane>; WARP_LANES],
    /// The mask of the lanes that have not ended.
    alive: u32,
}

impl Machine<'_> {
    /// Gives their results to some lanes that wait for each other, and returns the mask of those lanes.
    /// It is 0 once no lane waits for its warp.
    pub fn finish_warp_operation(
        &mut self,
        registers: &mut [Value],
        items: &[RunningItem],
        pauses: &[Option<Pause>],
    ) -> u32 {
        let register_count = self.code.registers.len();
        let first_register = |lane: usize| items[lane].ids.local_index as usize * register_count;
        let mut warp = Warp { lanes: [None; WARP_LANES], alive: 0 };
        for (lane, pause) in pauses.iter().enumerate() {
            if let Some(pause) = pause {
                warp.alive |= 1 << lane;
                warp.lanes[lane] = self.waiting_at(pause.site(), &registers[first_register(lane)..]);
            }
        }
        // An operation whose lanes have all come goes first, since its lanes may be those that another waits for.
        let waiting_lanes = warp.lanes.iter().flatten();
        let Some(chosen) = waiting_lanes.min_by_key(|waiting| (warp.absent_for(waiting) != 0, waiting.site)) else {
            return 0;
        };
        let partners = warp.partners_of(chosen);
        let absent = lanes_of(warp.absent_for(chosen)).next().map(|lane| items[lane].global_id);
        for lane in lanes_of(partners) {
            let Some(waiting) = &warp.lanes[lane] else { continue };
            registers[first_register(lane) + waiting.to as usize] = warp.result_for(lane, waiting, partners);
            if absent.is_some() || !has_lane(waiting.mask, lane) {
                self.report_fault(Fault::WarpMask { absent }, chosen.site, &items[lane]);
            }
        }
        if let Some(checker) = &mut self.race_checker
            && chosen.operation == WarpOperation::Synchronize
        {
            checker.clock.pass_warp_barrier(items, partners);
        }
        partners
    }

    /// `None` if the instruction is no warp operation.
    fn waiting_at(&self, site: Site, registers: &[Value]) -> Option<WaitingLane> {
        let Op::Warp(call) = self.code.ops[site] else { return None };
        Some(WaitingLane {
            site,
            operation: call.operation,
            to: call.to,
            mask: registers[call.mask as usize].bits as u32,
            value: registers[call.value as usize],
            selector: registers[call.selector as usize],
            width: registers[call.width as usize].bits as u32,
        })
    }
}

impl Warp {
    /// The mask of the waiting lanes that pass a test.
    fn mask_where(&self, test: impl Fn(&WaitingLane) -> bool) -> u32 {
        let mut mask = 0;
        for (lane, waiting) in self.lanes.iter().enumerate() {
            if waiting.as_ref().is_some_and(&test) {
                mask |= 1 << lane;
            }
        }
        mask
    }

    /// The mask of the lanes that do the same operation as this one, which is among them.
    fn partners_of(&self, waiting: &WaitingLane) -> u32 {
        if waiting.operation == WarpOperation::ActiveMask {
            self.mask_where(|other| other.site == waiting.site)
        } else {
            self.mask_where(|other| other.operation == waiting.operation && other.mask == waiting.mask)
        }
    }

    /// The mask of the lanes that this one waits for in vain. A lane that has ended is not waited for.
    fn absent_for(&self, waiting: &WaitingLane) -> u32 {
        if waiting.operation == WarpOperation::ActiveMask {
            return 0;
        }
        waiting.mask & self.alive & !self.partners_of(waiting)
    }

    fn result_for(&self, lane: usize, waiting: &WaitingLane, partners: u32) -> Value {
        let taking_part = partners & waiting.mask;
        match waiting.operation {
            WarpOperation::Synchronize | WarpOperation::ActiveMask => Value::new(partners.into()),
            WarpOperation::Ballot => self.vote(taking_part, &|bits| bits != 0),
            WarpOperation::Match => self.vote(taking_part, &|bits| bits == waiting.value.bits),
            WarpOperation::Shuffle
            | WarpOperation::ShuffleUp
            | WarpOperation::ShuffleDown
            | WarpOperation::ShuffleXor => {
                let source = shuffle_source(lane, waiting);
                match &self.lanes[source] {
                    Some(other) if has_lane(taking_part, source) => other.value.depending_on(waiting.selector),
                    _ => Value { bits: 0, unset: Unset::new(Origin::IDLE_LANE, 0) },
                }
            }
        }
    }

    /// The mask of the voters whose value passes a test.
    fn vote(&self, voters: u32, test: &dyn Fn(u64) -> bool) -> Value {
        let mut result = Value::new(0);
        for lane in lanes_of(voters) {
            let Some(voter) = &self.lanes[lane] else { continue };
            result = result.depending_on(voter.value);
            if test(voter.value.bits) {
                result.bits |= 1 << lane;
            }
        }
        result
    }
}

/// The lane that a shuffle reads. `width` cuts the warp into segments, and past its edge a lane reads its own value.
fn shuffle_source(lane: usize, waiting: &WaitingLane) -> usize {
    let selector = waiting.selector.bits as usize % WARP_LANES;
    let width = (waiting.width as usize).clamp(1, WARP_LANES);
    let segment_start = lane / width * width;
    let source = match waiting.operation {
        WarpOperation::ShuffleUp if lane < segment_start + selector => lane,
        WarpOperation::ShuffleUp => lane - selector,
        WarpOperation::ShuffleDown => lane + selector,
        WarpOperation::ShuffleXor => lane ^ selector,
        _ => segment_start + selector % width,
    };
    if source < segment_start + width { source } else { lane }
}
