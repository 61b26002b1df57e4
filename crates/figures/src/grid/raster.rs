//! The cells' colours as an image of at most one texel per pixel on screen, whatever the launch's size.

use ndrange_trace::Trace;

use super::camera::{Camera, SMALLEST_PATTERN_PX, Viewport};
use super::colouring::Shading;
use super::layout::{Axis, Cell, Layout};

/// Translucent greys, which suit both themes.
const PADDING: [u8; 4] = [128, 132, 140, 110];
const IDLE_LANE: [u8; 4] = [150, 110, 180, 44];
const TRANSPARENT: [u8; 4] = [0; 4];

/// The panel and the cell that a column or a row of texels shows. `None` if it lies in a gap.
type Sample = Option<(u32, u32)>;

/// Whether groups are too small, in some direction, for their insides to be drawn.
pub fn is_far_out(layout: &Layout, camera: &Camera) -> bool {
    layout.axes.iter().any(|axis| Sampling::of(axis, camera.cell_px) != Sampling::Cell)
}

/// Which cell gives a texel its colour, in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sampling {
    Cell,
    MiddleOfGroup,
    MiddleOfPanel,
}

impl Sampling {
    fn of(axis: &Axis, cell_px: f64) -> Self {
        // The tolerance forgives the rounding in a cell size that was chosen to make whole pixels.
        let too_fine = |cells: u32| cells > 1 && f64::from(cells) * cell_px < SMALLEST_PATTERN_PX - 1e-6;
        if axis.panels > 1 && too_fine(axis.pitch()) {
            Self::MiddleOfPanel
        } else if too_fine(axis.period) {
            Self::MiddleOfGroup
        } else {
            Self::Cell
        }
    }

    fn sample(self, axis: &Axis, coordinate: u32) -> Sample {
        let coordinate = coordinate.min(axis.length() - 1);
        let middle = |cell: u32| (cell - cell % axis.period + axis.period / 2).min(axis.cells - 1);
        match self {
            Self::Cell => axis.split(coordinate),
            Self::MiddleOfGroup => axis.split(coordinate).map(|(panel, cell)| (panel, middle(cell))),
            Self::MiddleOfPanel => Some((coordinate / axis.pitch(), middle(axis.cells / 2))),
        }
    }
}

/// Kept between frames: a pan samples only the texels that come into view.
#[derive(Default)]
pub struct Raster {
    /// RGBA, row by row.
    pub texels: Vec<[u8; 4]>,
    pub size: [usize; 2],
    /// Its first column and row, in texels from the corner of the sheet.
    first: [usize; 2],
    cells_per_texel: f64,
    sampling: Option<[Sampling; 2]>,
    /// The frame before the last, whose memory is used again.
    spare: Vec<[u8; 4]>,
}

impl Raster {
    /// To be called when the trace, the layout or the colouring changes.
    pub fn forget(&mut self) {
        self.sampling = None;
    }

    /// Where the image lies on the canvas: x, y, width and height.
    pub fn rect_px(&self, camera: &Camera) -> [f64; 4] {
        let corner =
            |direction: usize| camera.px_from_cell(direction, self.first[direction] as f64 * self.cells_per_texel);
        let length = |direction: usize| self.size[direction] as f64 * self.cells_per_texel * camera.cell_px;
        [corner(0), corner(1), length(0), length(1)]
    }

    pub fn update(&mut self, trace: &Trace, shading: &Shading, layout: &Layout, camera: &Camera, viewport: &Viewport) {
        let cells_per_texel = camera.cell_px.recip().max(1.0);
        let sampling = layout.axes.map(|axis| Sampling::of(&axis, camera.cell_px));
        let [columns, rows] = [0, 1].map(|direction| {
            let cells = camera.visible(layout, viewport, direction);
            (f64::from(cells.start) / cells_per_texel) as usize
                ..(f64::from(cells.end) / cells_per_texel).ceil() as usize
        });
        let sample = |direction: usize, texel: usize| {
            sampling[direction].sample(&layout.axes[direction], ((texel as f64 + 0.5) * cells_per_texel) as u32)
        };
        let column_samples: Vec<_> = columns.clone().map(|column| sample(0, column)).collect();
        let kept_columns = columns.start.max(self.first[0])..columns.end.min(self.first[0] + self.size[0]);
        let is_same_scale = self.sampling == Some(sampling) && self.cells_per_texel == cells_per_texel;
        let can_keep = is_same_scale && !kept_columns.is_empty();
        let old_rows = self.first[1]..self.first[1] + self.size[1];

        let mut texels = std::mem::take(&mut self.spare);
        texels.clear();
        for row in rows.clone() {
            let row_sample = sample(1, row);
            let paint = |texels: &mut Vec<[u8; 4]>, samples: &[Sample]| {
                texels.extend(samples.iter().map(|&column_sample| match (column_sample, row_sample) {
                    (Some(column), Some(row)) => texel(trace, shading, layout.cell_in(column, row)),
                    _ => TRANSPARENT,
                }));
            };
            if can_keep && old_rows.contains(&row) {
                let start = (row - old_rows.start) * self.size[0] + kept_columns.start - self.first[0];
                paint(&mut texels, &column_samples[..kept_columns.start - columns.start]);
                texels.extend_from_slice(&self.texels[start..start + kept_columns.len()]);
                paint(&mut texels, &column_samples[kept_columns.end - columns.start..]);
            } else {
                paint(&mut texels, &column_samples);
            }
        }
        *self = Self {
            spare: std::mem::take(&mut self.texels),
            texels,
            size: [columns.len(), rows.len()],
            first: [columns.start, rows.start],
            cells_per_texel,
            sampling: Some(sampling),
        };
    }
}

#[inline(always)]
fn texel(trace: &Trace, shading: &Shading, cell: Cell) -> [u8; 4] {
    match cell {
        Cell::Item(position) if trace.range.is_padding(position) => PADDING,
        Cell::Item(position) => {
            let Some((enqueue, within)) = trace.range.locate(position) else { return TRANSPARENT };
            let [red, green, blue] = shading.colour(enqueue, &trace.record(enqueue, within));
            [red, green, blue, 255]
        }
        Cell::IdleLane => IDLE_LANE,
        Cell::Empty => TRANSPARENT,
    }
}
