//! Where each work-item lies on the sheet: 1D wrapped by group, 2D as it is, 3D as slices.

use ndrange_launch::{Ids, Range};

/// No cell is drawn larger when the sheet is fitted.
const LARGEST_FITTED_CELL_PX: f64 = 56.0;
/// Room for a caption above a panel.
pub(super) const CAPTION_PX: f64 = 26.0;
/// Up to so many groups of a 1D launch each get a panel with a caption, and the sheet needs no axes.
pub(super) const MOST_NAMED_GROUPS: u32 = 32;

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
    pub(super) fn plain(cells: u32, period: u32) -> Self {
        Self::with_panels(1, cells, period)
    }

    pub(super) fn with_panels(panels: u32, cells: u32, period: u32) -> Self {
        Self { panels, cells, gap: if panels > 1 { 1 } else { 0 }, period }
    }

    /// Cells from the start of one panel to the start of the next.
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

    /// The coordinate of a cell within a panel.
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

impl Cell {
    /// The position of the item in it, if it holds one.
    pub(super) fn item(self) -> Option<Ids> {
        match self {
            Self::Item(position) => Some(position),
            Self::IdleLane | Self::Empty => None,
        }
    }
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
pub(super) enum Kind {
    /// Each group takes `slot` cells, in reading order; `last_slot` of them are used by the last.
    Wrapped {
        slot: u32,
        last_slot: u32,
        /// `None` if each group has a panel to itself.
        groups_per_row: Option<u32>,
    },
    /// Each z has a panel, in which x and y lie as they are.
    Slices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub axes: [Axis; 2],
    pub(super) kind: Kind,
    pub(super) extent: Ids,
    pub(super) group: Ids,
}

impl Layout {
    /// A plain table, as for the elements of a buffer.
    pub fn table(columns: u32, rows: u32) -> Self {
        let extent = [columns, rows, 1];
        Self { axes: [Axis::plain(columns, 1), Axis::plain(rows, 1)], kind: Kind::Slices, extent, group: [1; 3] }
    }

    /// The size of a cell at which the whole sheet fits into the room.
    pub fn fitted_cell_px(&self, room_px: [f64; 2]) -> f64 {
        let along = |direction: usize| room_px[direction].max(1.0) / f64::from(self.axes[direction].length());
        along(0).min(along(1)).min(LARGEST_FITTED_CELL_PX)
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

    pub(super) fn has_group_panels(&self) -> bool {
        self.is_wrapped() && self.has_panels()
    }

    /// What lies at a column and a row, each given as its panel and its cell.
    #[inline]
    pub fn cell_in(&self, (panel_x, x): (u32, u32), (panel_y, y): (u32, u32)) -> Cell {
        let across = &self.axes[0];
        let panel = panel_x + across.panels * panel_y;
        let Kind::Wrapped { slot, last_slot, groups_per_row } = self.kind else {
            return if panel < self.extent[2] { Cell::Item([x, y, panel]) } else { Cell::Empty };
        };
        let (group, local_id) = match groups_per_row {
            None => (panel, x + y * across.cells),
            Some(count) => (y * count + x / slot, x % slot),
        };
        let local_size = self.group[0];
        let first_item = group.saturating_mul(local_size);
        let items_left = self.extent[0].saturating_sub(first_item);
        if local_id < items_left.min(local_size) {
            return Cell::Item([first_item + local_id, 0, 0]);
        }
        let is_last_group = items_left <= local_size;
        let lanes = if is_last_group { last_slot } else { slot };
        if items_left > 0 && local_id < lanes { Cell::IdleLane } else { Cell::Empty }
    }

    pub fn cell_at(&self, [x, y]: [u32; 2]) -> Cell {
        match (self.axes[0].split(x), self.axes[1].split(y)) {
            (Some(column), Some(row)) => self.cell_in(column, row),
            _ => Cell::Empty,
        }
    }

    /// The column and the row of the cell that holds the item at a position.
    pub fn cell_of(&self, [x, y, z]: Ids) -> [u32; 2] {
        let [across, down] = &self.axes;
        match self.kind {
            Kind::Slices => [across.join(z % across.panels, x), down.join(z / across.panels, y)],
            Kind::Wrapped { slot, groups_per_row, .. } => {
                let group = x / self.group[0];
                let local_id = x % self.group[0];
                match groups_per_row {
                    None => [
                        across.join(group % across.panels, local_id % across.cells),
                        down.join(group / across.panels, local_id / across.cells),
                    ],
                    Some(count) => [group % count * slot + local_id, group / count],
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
        (self.cell_of([x, y, position[2]]), size)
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
                let [x, y] = self.cell_of(position);
                self.cell_at([x, y.checked_add_signed(distance)?]).item()
            }
        }
    }
}
