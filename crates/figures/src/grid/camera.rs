//! Pan and zoom: the map between the sheet's cells and the canvas's CSS pixels.

use ndrange_launch::Range;

use super::layout::{CAPTION_PX, Layout, MOST_NAMED_GROUPS};

/// A pattern that repeats in fewer pixels would show as moiré, so each group is drawn as its middle item.
pub(super) const SMALLEST_PATTERN_PX: f64 = 6.0;

const LARGEST_CELL_PX: f64 = 120.0;
/// So much of the sheet always stays in view.
const KEPT_IN_VIEW_PX: f64 = 48.0;
const MARGIN_PX: f64 = 4.0;
/// The width of a digit on an axis.
pub(super) const AXIS_DIGIT_PX: f64 = 7.3;
/// The room around the cells for the axes. That on the left is beside the digits of the longest number.
const LEFT_AXIS_PX: f64 = 30.0;
const LOWER_AXIS_PX: f64 = 38.0;
const RIGHT_OF_CELLS_PX: f64 = 8.0;
/// A cell of this size can be told from its neighbours, and is drawn in whole pixels.
const DISTINCT_CELL_PX: f64 = 8.0;
/// The size to zoom to, for a cell's number to be read.
const READABLE_CELL_PX: f64 = 40.0;
/// A pattern that repeats in more pixels shows no moiré.
const LARGEST_PATTERN_PX: f64 = 64.0;

/// The part of the canvas that holds cells; the axes lie left of it and below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub corner_px: [f64; 2],
    pub size_px: [f64; 2],
}

impl Viewport {
    pub fn new(range: &Range, canvas_px: [f64; 2]) -> Self {
        if range.dim() == 1 && range.extent[0].div_ceil(range.group[0].max(1)) <= MOST_NAMED_GROUPS {
            return Self { corner_px: [0.0; 2], size_px: canvas_px };
        }
        // The left axis shows IDs in y, or in x for a 1D launch.
        let axis = if range.dim() > 1 { 1 } else { 0 };
        let digits = (u64::from(range.offset[axis]) + u64::from(range.extent[axis])).to_string().len();
        let left = (digits as f64 * AXIS_DIGIT_PX + LEFT_AXIS_PX).round();
        let width = (canvas_px[0] - left - RIGHT_OF_CELLS_PX).max(1.0);
        let height = (canvas_px[1] - LOWER_AXIS_PX).max(1.0);
        Self { corner_px: [left, 0.0], size_px: [width, height] }
    }

    pub fn has_axes(&self) -> bool {
        self.corner_px[0] > 0.0
    }

    /// The room for a fitted sheet, which leaves space for an outline around it and a caption above it.
    pub fn room_px(&self) -> [f64; 2] {
        [self.size_px[0] - 2.0 * MARGIN_PX, self.size_px[1] - CAPTION_PX - MARGIN_PX]
    }

    /// For a sheet that has neither captions nor outlines, and so fills the canvas.
    pub fn filling([width, height]: [f64; 2]) -> Self {
        Self {
            corner_px: [-MARGIN_PX, -CAPTION_PX],
            size_px: [width + 2.0 * MARGIN_PX, height + CAPTION_PX + MARGIN_PX],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the sheet's corner lies on the canvas.
    origin_px: [f64; 2],
    /// The size asked for. Small zoom steps add up here before `cell_px` moves.
    wanted_cell_px: f64,
    pub cell_px: f64,
}

impl Camera {
    pub fn fitted(layout: &Layout, viewport: &Viewport) -> Self {
        let wanted_cell_px = layout.fitted_cell_px(viewport.room_px());
        let cell_px = crisp(layout, wanted_cell_px);
        let margins_px = [MARGIN_PX, CAPTION_PX];
        let origin_px = [0, 1].map(|direction| {
            let spare = viewport.room_px()[direction] - f64::from(layout.axes[direction].length()) * cell_px;
            viewport.corner_px[direction] + margins_px[direction] + spare / 2.0
        });
        Self { origin_px, wanted_cell_px, cell_px }
    }

    pub fn px_from_cell(&self, direction: usize, cell: f64) -> f64 {
        self.origin_px[direction].round() + cell * self.cell_px
    }

    /// The corner and the size, in pixels, of a box of cells.
    pub fn rect(&self, corner: [u32; 2], size: [u32; 2]) -> [f64; 4] {
        let [width, height] = size.map(|cells| f64::from(cells) * self.cell_px);
        [self.px_from_cell(0, corner[0].into()), self.px_from_cell(1, corner[1].into()), width, height]
    }

    pub fn cell_from_px(&self, direction: usize, px: f64) -> f64 {
        (px - self.origin_px[direction].round()) / self.cell_px
    }

    /// The sheet's coordinates that are at least partly in view.
    pub fn visible(&self, layout: &Layout, viewport: &Viewport, direction: usize) -> std::ops::Range<u32> {
        let start = viewport.corner_px[direction];
        let length = layout.axes[direction].length();
        let end = self.cell_from_px(direction, start + viewport.size_px[direction]).ceil() as u32;
        (self.cell_from_px(direction, start) as u32).min(length)..end.min(length)
    }

    pub fn cell_under(&self, px: [f64; 2]) -> Option<[u32; 2]> {
        let cell = [0, 1].map(|direction| self.cell_from_px(direction, px[direction]));
        (cell[0] >= 0.0 && cell[1] >= 0.0).then(|| cell.map(|coordinate| coordinate as u32))
    }

    pub fn centre_of(&self, cell: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|direction| self.px_from_cell(direction, f64::from(cell[direction]) + 0.5))
    }

    pub fn is_zoomed_in(&self, layout: &Layout, viewport: &Viewport) -> bool {
        self.wanted_cell_px > layout.fitted_cell_px(viewport.room_px())
    }

    pub fn panned(mut self, layout: &Layout, viewport: &Viewport, by_px: [f64; 2]) -> Self {
        for (direction, origin) in self.origin_px.iter_mut().enumerate() {
            let length = f64::from(layout.axes[direction].length()) * self.cell_px;
            let start = viewport.corner_px[direction];
            let size = viewport.size_px[direction];
            let kept = KEPT_IN_VIEW_PX.min(size / 2.0);
            let lowest = start + kept - length;
            let highest = start + size - kept;
            *origin = (*origin + by_px[direction]).max(lowest).min(highest);
        }
        self
    }

    /// Keeps the cell under `anchor_px` in place. Zooming out ends at the fitted view.
    pub fn zoomed(self, layout: &Layout, viewport: &Viewport, factor: f64, anchor_px: [f64; 2]) -> Self {
        let wanted_cell_px = (self.wanted_cell_px * factor).min(LARGEST_CELL_PX);
        let cell_px = crisp(layout, wanted_cell_px);
        let origin_px = [0, 1].map(|direction| {
            anchor_px[direction] - (anchor_px[direction] - self.origin_px[direction]) * cell_px / self.cell_px
        });
        let zoomed = Self { origin_px, wanted_cell_px, cell_px };
        if zoomed.is_zoomed_in(layout, viewport) {
            zoomed.panned(layout, viewport, [0.0; 2])
        } else {
            Self::fitted(layout, viewport)
        }
    }

    /// Pans just enough to bring `cell` into view.
    pub fn revealing(self, layout: &Layout, viewport: &Viewport, cell: [u32; 2]) -> Self {
        let by_px = [0, 1].map(|direction| {
            let centre = self.centre_of(cell)[direction];
            let start = viewport.corner_px[direction];
            let margin = self.cell_px / 2.0;
            centre.min(start + viewport.size_px[direction] - margin).max(start + margin) - centre
        });
        self.panned(layout, viewport, by_px)
    }

    /// Centres `cell`, zoomed in far enough to read it, unless it can be read already.
    pub fn showing(self, layout: &Layout, viewport: &Viewport, cell: [u32; 2]) -> Self {
        if self.cell_px >= DISTINCT_CELL_PX && self.revealing(layout, viewport, cell) == self {
            return self;
        }
        let close =
            self.zoomed(layout, viewport, (READABLE_CELL_PX / self.wanted_cell_px).max(1.0), self.centre_of(cell));
        let by_px = [0, 1].map(|direction| {
            viewport.corner_px[direction] + viewport.size_px[direction] / 2.0 - close.centre_of(cell)[direction]
        });
        close.panned(layout, viewport, by_px)
    }
}

/// Rounds down so that cells, or else groups, are whole pixels: a pattern that repeats exactly has no moiré.
fn crisp(layout: &Layout, cell_px: f64) -> f64 {
    if cell_px >= DISTINCT_CELL_PX {
        return cell_px.floor();
    }
    for axis in layout.axes.iter().rev() {
        let period = f64::from(axis.period);
        let pattern_px = period * cell_px;
        if axis.period > 1 && (SMALLEST_PATTERN_PX..LARGEST_PATTERN_PX).contains(&pattern_px) {
            return pattern_px.floor() / period;
        }
    }
    cell_px
}
