//! Finds how long a buffer's rows are, from where three neighbouring work-items touch it.

use ndrange_findings::{Verb, Visit};
use ndrange_launch::Range;

/// One number for a work-item, one for the next item along x, and one for the next along y.
#[derive(Clone, Copy, Default)]
struct Neighbours {
    corner: Option<u32>,
    right: Option<u32>,
    below: Option<u32>,
}

impl Neighbours {
    /// The longer of the two steps goes from row to row, whichever axis it lies along.
    fn longer_step(self) -> Option<u32> {
        let along_x = self.right?.abs_diff(self.corner?);
        let along_y = self.below?.abs_diff(self.corner?);
        Some(along_x.max(along_y))
    }
}

/// The first element of one region that each of the three items read, and the first that each wrote.
#[derive(Clone, Copy, Default)]
struct FirstElements {
    read: Neighbours,
    written: Neighbours,
}

pub struct RowLengths {
    /// Their indices in the launch.
    items: Neighbours,
    /// By region.
    first_elements: Vec<FirstElements>,
}

impl RowLengths {
    pub fn new(range: &Range, regions: usize) -> Self {
        // Kernels often treat their edges apart, so the corner is one step in, where there is room for that.
        let x = u32::from(range.wanted[0] > 2);
        let y = u32::from(range.wanted[1] > 2);
        let items = Neighbours {
            corner: range.index_of([x, y, 0]),
            right: range.index_of([x + 1, y, 0]),
            below: range.index_of([x, y + 1, 0]),
        };
        Self { items, first_elements: vec![FirstElements::default(); regions] }
    }

    pub fn items(&self) -> impl Iterator<Item = u32> {
        [self.items.corner, self.items.right, self.items.below].into_iter().flatten()
    }

    pub fn note(&mut self, item_index: u32, visit: Visit) {
        let FirstElements { read, written } = &mut self.first_elements[visit.region];
        let elements = if visit.verb == Verb::Reads { read } else { written };
        if self.items.corner == Some(item_index) {
            elements.corner.get_or_insert(visit.index);
        } else if self.items.right == Some(item_index) {
            elements.right.get_or_insert(visit.index);
        } else if self.items.below == Some(item_index) {
            elements.below.get_or_insert(visit.index);
        }
    }

    pub fn of_region(&self, region: usize) -> Option<u32> {
        let FirstElements { read, written } = self.first_elements[region];
        written.longer_step().or(read.longer_step()).filter(|&length| length > 1)
    }
}
