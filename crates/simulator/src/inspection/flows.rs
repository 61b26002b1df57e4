//! Joins each write of one group to what its work-item read before, for the stepper's arrows.

use ndrange_findings::{Flow, Spot, Verb, Visit};
use rustc_hash::FxHashMap;

/// The limit for reads and writes together.
const MAX_SPOTS: usize = 16_384;

#[derive(Default)]
pub struct FlowTracker {
    pub flows: Vec<Flow>,
    pub barriers_passed: u32,
    /// By local index.
    reads_since_last_write: FxHashMap<u32, Vec<Spot>>,
    spot_count: usize,
}

impl FlowTracker {
    pub fn is_full(&self) -> bool {
        self.spot_count >= MAX_SPOTS
    }

    /// An atomic both reads and writes.
    pub fn note(&mut self, local_index: u32, visit: Visit) {
        if self.is_full() {
            return;
        }
        self.spot_count += 1;
        let spot = Spot { region: visit.region, index: visit.index, barriers: self.barriers_passed };
        let reads = self.reads_since_last_write.entry(local_index).or_default();
        if visit.verb != Verb::Writes && reads.last() != Some(&spot) {
            reads.push(spot);
        }
        if visit.verb != Verb::Reads {
            self.flows.push(Flow { item: visit.item, line: visit.line, reads: std::mem::take(reads), write: spot });
        }
    }
}
