//! Where each work-item lies on the sheet: 1D wrapped by group, 2D as it is, 3D as slices.

use ndrange_launch::{Ids, Range};

/// No cell is drawn larger when the sheet is fitted.
pub(super) const LARGEST_FITTED_CELL_PX: f64 = 56.0;
/// Room for a caption above a panel.
pub(super) const CAPTION_PX: f64 = 26.0;
/// Up to so many groups of a 1D launch each get a panel with a caption, and the sheet needs no axes.
pub(super) const MOST_NAMED_GROUPS: u32 = 32;
/// With more rows of panels than this, captions would crowd out the cells.
const MOST_CAPTIONED_ROWS: u32 = 8;

/// One direction of the sheet: equal panels with gaps between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub panels: u32,
    /// Cells in one panel.
    pub cells: u32,
    pub gap: u32,
    /// Cells from one group border to the next.
    pub period: u32,
}

impl Axis {
    fn plain(cells: u32, period: u32) -> Self {
        Self { panels: 1, cells, gap: 0, period }
    }

    pub fn pitch(&self) -> u32 {
        self.cells + self.gap
    }

    pub fn length(&self) -> u32 {
        self.panels * self.pitch() - self.gap
    }

    /// The panel and the cell within it; `None` in a gap or off the sheet.
    pub fn split(&self, coordinate: u32) -> Option<(u32, u32)> {
        let panel = coordinate / self.pitch();
        let cell = coordinate % self.pitch();
        (panel < self.panels && cell < self.cells).then_some((panel, cell))
    }

    pub fn join(&self, panel: u32, cell: u32) -> u32 {
        panel * self.pitch() + cell
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Item(Ids),
    IdleLane,
    Empty,
}

/// A move of the selection by keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Across(i32),
    Down(i32),
    /// To the next slice in 3D, and to the next group otherwise.
    Page(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Each group takes `slot` cells, in reading order; `last_slot` of them are used by the last.
    Wrapped {
        slot: u32,
        last_slot: u32,
        /// `None` if each group has a panel to itself.
        groups_per_row: Option<u32>,
    },
    Slices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub axes: [Axis; 2],
    kind: Kind,
    extent: Ids,
    group: Ids,
}

impl Layout {
    /// Fills `room_px` as well as it can; `None` if nothing runs.
    ///
    /// In 1D, `lanes` gives the first and the last group extra cells for their idle lanes.
    pub fn new(range: &Range, lanes: Option<[u32; 2]>, room_px: [f64; 2]) -> Option<Self> {
        if range.item_count() == 0 {
            return None;
        }
        let candidates = if range.dim() == 1 { wrappings(range, lanes) } else { slicings(range) };
        let scored = candidates.into_iter().map(|(mut layout, appeal)| {
            layout.make_room_for_captions(room_px);
            (layout, layout.fitted_cell_px(room_px) * if layout.is_legible(room_px) { appeal } else { 0.0 })
        });
        // Of equally good layouts the last, which is the widest, wins.
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(layout, _)| layout)
    }

    /// A plain table, as for the elements of a buffer.
    pub fn table(columns: u32, rows: u32) -> Self {
        let extent = [columns, rows, 1];
        Self { axes: [Axis::plain(columns, 1), Axis::plain(rows, 1)], kind: Kind::Slices, extent, group: [1; 3] }
    }

    /// A group's panel that is drawn too small would show only some of its colours.
    fn is_legible(&self, room_px: [f64; 2]) -> bool {
        let cell_px = self.fitted_cell_px(room_px);
        let shorter_side_px = f64::from(self.axes[0].cells.min(self.axes[1].cells)) * cell_px;
        !(self.is_wrapped() && self.has_panels()) || cell_px >= 1.5 || shorter_side_px >= 24.0
    }

    pub fn fitted_cell_px(&self, room_px: [f64; 2]) -> f64 {
        let along = |direction: usize| room_px[direction].max(1.0) / f64::from(self.axes[direction].length());
        along(0).min(along(1)).min(LARGEST_FITTED_CELL_PX)
    }

    fn make_room_for_captions(&mut self, room_px: [f64; 2]) {
        if !self.has_panels() || self.axes[1].panels > MOST_CAPTIONED_ROWS {
            return;
        }
        // Wider gaps shrink the cells, which calls for wider gaps; this settles quickly.
        for _ in 0..3 {
            let cells_for = |px: f64| ((px / self.fitted_cell_px(room_px)).ceil() as u32).min(1 << 24);
            let gaps = [cells_for(CAPTION_PX / 2.0 - 2.0), cells_for(CAPTION_PX)];
            for (axis, gap) in self.axes.iter_mut().zip(gaps).filter(|(axis, _)| axis.panels > 1) {
                axis.gap = gap.min(2 * axis.cells + 2);
            }
        }
    }

    pub fn last_position(&self) -> Ids {
        self.extent.map(|size| size - 1)
    }

    pub fn is_wrapped(&self) -> bool {
        matches!(self.kind, Kind::Wrapped { .. })
    }

    /// Whether each panel is one group (1D) or one slice (3D).
    pub fn has_panels(&self) -> bool {
        match self.kind {
            Kind::Wrapped { groups_per_row, .. } => groups_per_row.is_none(),
            Kind::Slices => self.extent[2] > 1,
        }
    }

    /// What lies at a column and a row, each given as its panel and its cell.
    #[inline]
    pub fn cell_in(&self, (panel_x, x): (u32, u32), (panel_y, y): (u32, u32)) -> Cell {
        match self.kind {
            Kind::Slices => match panel_x + self.axes[0].panels * panel_y {
                z if z < self.extent[2] => Cell::Item([x, y, z]),
                _ => Cell::Empty,
            },
            Kind::Wrapped { slot, last_slot, groups_per_row } => {
                let width = self.axes[0].cells;
                let (group, place) = match groups_per_row {
                    None => (panel_x + self.axes[0].panels * panel_y, x + y * width),
                    Some(count) => (y * count + x / slot, x % slot),
                };
                let first = group.saturating_mul(self.group[0]);
                let left = self.extent[0].saturating_sub(first);
                if place < left.min(self.group[0]) {
                    Cell::Item([first + place, 0, 0])
                } else if left > 0 && place < if left > self.group[0] { slot } else { last_slot } {
                    Cell::IdleLane
                } else {
                    Cell::Empty
                }
            }
        }
    }

    pub fn cell_at(&self, [x, y]: [u32; 2]) -> Cell {
        match (self.axes[0].split(x), self.axes[1].split(y)) {
            (Some(column), Some(row)) => self.cell_in(column, row),
            _ => Cell::Empty,
        }
    }

    pub fn place_of(&self, [x, y, z]: Ids) -> [u32; 2] {
        let [across, down] = &self.axes;
        match self.kind {
            Kind::Slices => [across.join(z % across.panels, x), down.join(z / across.panels, y)],
            Kind::Wrapped { slot, groups_per_row, .. } => {
                let group = x / self.group[0];
                let place = x % self.group[0];
                match groups_per_row {
                    None => [
                        across.join(group % across.panels, place % across.cells),
                        down.join(group / across.panels, place / across.cells),
                    ],
                    Some(count) => [group % count * slot + place, group / count],
                }
            }
        }
    }

    /// The corner and size, in cells, of the group around `position`, within its slice.
    pub fn group_box(&self, range: &Range, position: Ids) -> ([u32; 2], [u32; 2]) {
        let ([x, y, _], [width, height, _]) = range.group_around(position);
        let size = match self.kind {
            Kind::Slices => [width, height],
            Kind::Wrapped { .. } => [width.min(self.axes[0].cells), width.div_ceil(self.axes[0].cells)],
        };
        (self.place_of([x, y, position[2]]), size)
    }

    /// Where a key moves the selection; `None` at the edge.
    pub fn stepped(&self, position: Ids, step: Step) -> Option<Ids> {
        let along = |axis: usize, distance: i32| {
            let mut moved = position;
            moved[axis] = position[axis].checked_add_signed(distance).filter(|&to| to < self.extent[axis])?;
            Some(moved)
        };
        match step {
            Step::Across(distance) => along(0, distance),
            Step::Page(distance) if self.extent[2] > 1 => along(2, distance),
            Step::Page(distance) if self.extent[1] > 1 => along(1, distance * self.group[1] as i32),
            Step::Page(distance) => along(0, distance * self.group[0] as i32),
            Step::Down(distance) if !self.is_wrapped() => along(1, distance),
            // A group's panel wraps like text, and the next group goes on from its last row.
            Step::Down(distance) if self.has_panels() => {
                along(0, distance * self.axes[0].cells.min(self.group[0]) as i32)
            }
            Step::Down(distance) => {
                let [x, y] = self.place_of(position);
                if let Cell::Item(position) = self.cell_at([x, y.checked_add_signed(distance)?]) {
                    Some(position)
                } else {
                    None
                }
            }
        }
    }
}

/// Ways to wrap a 1D range, narrowest first, each with a weight for how tidy it looks.
fn wrappings(range: &Range, lanes: Option<[u32; 2]>) -> Vec<(Layout, f64)> {
    let items = range.extent[0];
    let local = range.group[0];
    let groups = items.div_ceil(local);
    let [slot, last_slot] = lanes.unwrap_or([local, 0]);
    let slot = slot.max(local);
    let layout = |axes, groups_per_row| Layout {
        axes,
        kind: Kind::Wrapped { slot, last_slot, groups_per_row },
        extent: range.extent,
        group: range.group,
    };
    let widest = 4 * (u64::from(slot) * u64::from(groups)).isqrt() as u32;
    let mut ways = Vec::new();
    for width in slot.min(4)..=slot.min(widest.max(16)) {
        let rows = slot.div_ceil(width);
        let appeal = match (slot % width, width.is_power_of_two()) {
            _ if width < rows => continue,
            // A group in one row cannot be taken for a 2D one.
            _ if rows == 1 => 1.5,
            (0, _) if width == rows => 1.0,
            (0, _) => 0.9,
            (_, true) => 0.7,
            _ => continue,
        };
        for across in 1..=groups.min(32) {
            let axis = |panels, cells| Axis { panels, cells, gap: u32::from(panels > 1), period: cells };
            let evenness = if groups % across == 0 { 1.0 } else { 0.92 };
            ways.push((layout([axis(across, width), axis(groups.div_ceil(across), rows)], None), appeal * evenness));
        }
    }
    if groups > MOST_NAMED_GROUPS {
        let counts = (0..25).map(|power| groups.min(1 << power)).take_while(|&count| count <= 1.max(widest * 2 / slot));
        let axes = |count: u32| [Axis::plain(count * slot, slot), Axis::plain(groups.div_ceil(count), 1)];
        ways.extend(counts.map(|count| (layout(axes(count), Some(count)), 1.2)));
    }
    ways
}

/// Ways to arrange the slices. Rows of whole groups along z are preferred.
fn slicings(range: &Range) -> Vec<(Layout, f64)> {
    let depth = range.extent[2];
    let axis = |direction: usize, panels: u32| Axis {
        panels,
        gap: u32::from(panels > 1),
        ..Axis::plain(range.extent[direction], range.group[direction])
    };
    let counts = (1..=depth.min(32)).chain((6..25).map(|power| 1 << power).filter(|&count| count <= depth));
    let layout = |across: u32| {
        let axes = [axis(0, across), axis(1, depth.div_ceil(across))];
        let aligned = across.is_multiple_of(range.group[2]) || range.group[2].is_multiple_of(across);
        (Layout { axes, kind: Kind::Slices, extent: range.extent, group: range.group }, if aligned { 1.0 } else { 0.8 })
    };
    counts.map(layout).collect()
}
