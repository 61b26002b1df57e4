//! Brings work-items to a barrier, and checks that a whole group has come to the same one.

use ndrange_findings::Fault;
use ndrange_launch::Ids;

use super::batch::{Barrier, Batch};
use super::machine::Machine;
use crate::bytecode::Site;
use crate::lanes::{LANES, Mask};
use crate::registers::Register;

/// 2³² divided by the golden ratio, which spreads the bits of a hash well.
const HASH_MULTIPLIER: u32 = 0x9e37_79b1;

impl Machine<'_> {
    pub fn wait_at_barrier(&self, batch: &mut Batch, site: Site, fences: Register, mut lanes: Mask) {
        while let Some((fences, alike)) = batch.registers.take_alike(fences, &mut lanes) {
            self.wait_by_way_of(batch, Barrier { site, call_path: 0, fences }, site, alike);
        }
    }

    /// Follows the lanes' links from the function around `within` up to the kernel, and parts those whose calls differ.
    fn wait_by_way_of(&self, batch: &mut Batch, mut barrier: Barrier, mut within: Site, mut lanes: Mask) {
        let kernel = self.code.functions.len() - 1;
        while (self.code.ranks[within] as usize) < kernel {
            let link = self.code.functions[self.code.ranks[within] as usize].link;
            let mut others = lanes;
            let Some((way_back, alike)) = batch.registers.take_alike(link, &mut others) else { return };
            if !others.is_empty() {
                self.wait_by_way_of(batch, barrier, within, others);
            }
            lanes = alike;
            within = way_back as Site;
            barrier.call_path = barrier.call_path.wrapping_mul(HASH_MULTIPLIER).wrapping_add(way_back as u32);
        }
        batch.wait_at(barrier, lanes);
    }

    /// Reports the work-items that are not where the first waiting one is. Gives false if all have ended.
    pub fn pass_barrier(&mut self, batches: &mut [Batch]) -> bool {
        let Some(first) = batches.iter().find(|batch| !batch.at_barriers.is_empty()) else { return false };
        let Some(&(barrier, lanes)) = first.at_barriers.iter().min_by_key(|(_, lanes)| lanes.first()) else {
            return false;
        };
        let waiting = first.first_item + lanes.first() as u32;
        let mut enclosing = Vec::new();
        for (statement, sites) in self.code.statements_with_barriers.iter().enumerate() {
            if sites.contains(&barrier.site) {
                enclosing.push((statement, first.gone_past_barriers[statement][lanes.first()]));
            }
        }
        if let Some(checker) = &mut self.race_checker {
            checker.clock.pass_barrier(barrier.fences);
        }
        for batch in batches {
            let present = batch.at_barriers.iter().find(|(other, _)| *other == barrier);
            let mut absent = batch.lanes - present.map_or(Mask::NONE, |&(_, lanes)| lanes);
            // Looking at those that have ended costs time too.
            self.steps_left = self.steps_left.saturating_sub(absent.count().into());
            if self.code.barrier_skips_ended_items {
                let counts = &mut batch.gone_past_barriers;
                let has_returned = |lane| enclosing.iter().all(|&(statement, times)| counts[statement][lane] <= times);
                absent -= (absent - batch.alive).filter(has_returned);
                counts.fill([0; LANES]);
            }
            for lane in absent {
                self.report_absent(batch, lane, self.running_group().item(waiting).global_id, barrier);
            }
        }
        true
    }

    /// The lane is not at the barrier where the item `waiting` is.
    fn report_absent(&mut self, batch: &Batch, lane: usize, waiting: Ids, barrier: Barrier) {
        let fault = match batch.at_barriers.iter().find(|(_, lanes)| lanes.has(lane)) {
            None => Fault::BarrierDivergence { waiting, elsewhere: None },
            Some((other, _)) if other.site == barrier.site && other.call_path == barrier.call_path => {
                Fault::BarrierFlags { waiting }
            }
            Some((other, _)) => Fault::BarrierDivergence { waiting, elsewhere: Some(self.code.lines[other.site]) },
        };
        self.report_fault(fault, barrier.site, batch.first_item + lane as u32);
    }
}
