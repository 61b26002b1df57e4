//! Joins each write of one group to what its work-item read before, for the stepper's arrows.

use ndrange_findings::{Flow, Spot, Verb, Visit};
use rustc_hash::FxHashMap;

/// Reads and writes together.
const MAX_SPOTS: usize = 16_384;

#[derive(Default)]
pub struct Flows {
    pub found: Vec<Flow>,
    pub barriers: u32,
    /// By local index, what each item has read since its last write.
    unspent: FxHashMap<u32, Vec<Spot>>,
    spots: usize,
}

impl Flows {
    pub fn is_full(&self) -> bool {
        self.spots >= MAX_SPOTS
    }

    pub fn note(&mut self, local_index: u32, Visit { item, region, index, line, verb }: Visit) {
        if self.is_full() {
            return;
        }
        self.spots += 1;
        let spot = Spot { region, index, barriers: self.barriers };
        let reads = self.unspent.entry(local_index).or_default();
        if verb != Verb::Writes && reads.last() != Some(&spot) {
            reads.push(spot);
        }
        if verb != Verb::Reads {
            self.found.push(Flow { item, line, reads: std::mem::take(reads), write: spot });
        }
    }
}
