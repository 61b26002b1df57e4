//! Finds how long a buffer's rows are, from where three neighbouring work-items touch it.

use ndrange_findings::{Verb, Visit};
use ndrange_launch::Range;

pub struct Strides {
    /// The indices of an item, of the next along x, and of the next along y.
    neighbours: [Option<u32>; 3],
    /// By region, the first element that each of them read, and the first that each wrote.
    firsts: Vec<[[Option<u32>; 3]; 2]>,
}

impl Strides {
    pub fn new(range: &Range, regions: usize) -> Self {
        // Kernels often treat their edges apart.
        let [x, y] = [0, 1].map(|axis| u32::from(range.wanted[axis] > 2));
        let neighbours = [[x, y, 0], [x + 1, y, 0], [x, y + 1, 0]].map(|position| range.index_of(position));
        Self { neighbours, firsts: vec![Default::default(); regions] }
    }

    pub fn note(&mut self, item_index: u32, visit: Visit) {
        if let Some(neighbour) = self.neighbours.iter().position(|&own| own == Some(item_index)) {
            self.firsts[visit.region][usize::from(visit.verb != Verb::Reads)][neighbour].get_or_insert(visit.index);
        }
    }

    /// The longer of the two steps goes from row to row, whichever axis it lies along.
    pub fn row_length(&self, region: usize) -> Option<u32> {
        let longer_step =
            |[own, right, below]: [Option<u32>; 3]| Some(right?.abs_diff(own?).max(below?.abs_diff(own?)));
        let [read, written] = self.firsts[region].map(longer_step);
        written.or(read).filter(|&length| length > 1)
    }
}
