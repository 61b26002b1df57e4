//! A launch or a group as a block of cells. One axis wraps like text, and the slices of three lie side by side.

use ndrange_launch::Sizes;
use ndrange_protocol::{Panel, Tone};
use ndrange_text::{counted, shape};

use super::pencil::{Area, Pencil};

/// A larger block is drawn without its cells.
pub(super) const MOST_CELLS: u64 = 4200;
const MOST_IN_ONE_ROW: u64 = 48;
const MOST_SLICES: u64 = 1024;
/// A block without its cells is drawn in at most so many bands.
const MOST_BANDS: u64 = 64;
pub(super) const LONGEST_SIDE: u64 = 1 << 24;

pub(super) struct Block {
    /// Of one slice.
    columns: u64,
    cells: u64,
    slices: u64,
    slices_in_a_row: u64,
    is_wrapped: bool,
}

/// `64 items`, `16 × 16 items`.
pub(super) fn size_text(sizes: &[u64], noun: &str) -> String {
    if let [only] = sizes { counted(*only, noun) } else { format!("{} {noun}s", shape(sizes)) }
}

/// The width at which so many cells in a line wrap into a block about four times as wide as it is high.
pub(super) fn wrapped_width(cells: u64) -> u64 {
    if cells <= MOST_IN_ONE_ROW { cells } else { (4 * cells).isqrt().next_power_of_two() }
}

impl Block {
    pub fn new(sizes: Sizes, dim: usize) -> Self {
        let [x, y, z] = sizes.map(|size| size.clamp(1, LONGEST_SIDE));
        if dim == 1 {
            // Rows as long as a likely group would give the remainder away.
            let width = wrapped_width(x);
            let columns = if x.is_multiple_of(width) { width } else { width + width / 4 };
            return Self { columns, cells: x, slices: 1, slices_in_a_row: 1, is_wrapped: true };
        }
        let slices = if dim == 3 { z.min(MOST_SLICES) } else { 1 };
        let slices_in_a_row = (2 * slices * y / x).isqrt().next_power_of_two().min(slices);
        Self { columns: x, cells: x * y, slices, slices_in_a_row, is_wrapped: false }
    }

    /// A line that takes several rows gets rows of this length. Any other block stays as it is.
    pub fn rewrapped(self, columns: u64) -> Self {
        if self.is_wrapped && self.cells > self.columns { Self { columns, ..self } } else { self }
    }

    fn rows(&self) -> u64 {
        self.cells.div_ceil(self.columns)
    }

    /// Between slices.
    fn gap(&self) -> f64 {
        (self.columns as f64 / 8.0).max(0.5)
    }

    fn id_of(&self, cell: u64, slice: u64) -> Sizes {
        if self.is_wrapped { [cell, 0, 0] } else { [cell % self.columns, cell / self.columns, slice] }
    }

    /// Where a cell of a slice lies.
    fn place(&self, cell: u64, slice: u64) -> [f64; 2] {
        let left = (slice % self.slices_in_a_row) as f64 * (self.columns as f64 + self.gap());
        let top = (slice / self.slices_in_a_row) as f64 * (self.rows() as f64 + self.gap());
        [left + (cell % self.columns) as f64, top + (cell / self.columns) as f64]
    }

    /// The cell of the item with this ID. `None` if the block has no such item.
    pub fn area_of(&self, [x, y, z]: Sizes) -> Option<Area> {
        let cell = if self.is_wrapped { x } else { y.checked_mul(self.columns)?.checked_add(x)? };
        let [left, top] = self.place(cell, z.min(self.slices));
        (cell < self.cells && z < self.slices).then_some([left, top, 1.0, 1.0])
    }

    /// `tone_of` is given an item's ID.
    pub fn draw(&self, caption: String, tone_of: &dyn Fn(Sizes) -> Tone) -> Pencil {
        let extent = |count: u64, side: u64| count as f64 * (side as f64 + self.gap()) - self.gap();
        let width = extent(self.slices_in_a_row, self.columns);
        let height = extent(self.slices.div_ceil(self.slices_in_a_row), self.rows());
        let mut pencil = Pencil::new(caption, width, height);
        // Without its cells, a block goes in bands of whole rows, each in the tone of its last item.
        let has_cells = self.cells.saturating_mul(self.slices) <= MOST_CELLS;
        let bands =
            if tone_of([0; 3]) == tone_of(self.id_of(self.cells - 1, self.slices - 1)) { 1 } else { MOST_BANDS };
        let step = if has_cells { 1 } else { self.columns * self.rows().div_ceil(bands.div_ceil(self.slices)) };
        for slice in 0..self.slices {
            for band in 0..self.cells.div_ceil(step) {
                let first = band * step;
                let count = step.min(self.cells - first);
                let id = self.id_of(first + count - 1, slice);
                let [x, y] = self.place(first, slice);
                pencil.fill(tone_of(id), [x, y, count.min(self.columns) as f64, count.div_ceil(self.columns) as f64]);
            }
        }
        pencil
    }

    /// As one group, with a group's border.
    pub fn draw_group(&self, caption: String, tone_of: &dyn Fn(Sizes) -> Tone) -> Panel {
        let mut pencil = self.draw(caption, tone_of);
        let margin = pencil.0.width / 200.0;
        pencil.frame(Tone::Group, [-margin, -margin, pencil.0.width + 2.0 * margin, pencil.0.height + 2.0 * margin]);
        pencil.0
    }
}
