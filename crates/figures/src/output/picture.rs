//! A buffer as an image of at most one texel per pixel on screen, whatever its size.

use std::sync::LazyLock;

use ndrange_values::{Summary, Values};

use crate::grid::{Camera, Layout, Rect, Rgb, Viewport};

/// For an element that was written never, once, and more often.
pub const WRITE_COLOURS: [Rgb; 3] = [[246, 214, 120], [176, 183, 193], [189, 28, 60]];

/// NaN and infinity get a colour that no ramp has.
const NOT_FINITE: Rgb = [0, 190, 230];

/// Its darkest end is left out, as that would vanish on a dark page.
static RAMP: LazyLock<[Rgb; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| colorous::MAGMA.eval_continuous(0.16 + 0.84 * level as f64 / 255.0).as_array())
});

/// What a value's colour stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Dark for the least value, and bright for the greatest.
    Between(f64, f64),
    WriteCounts,
}

impl Scale {
    pub fn of(summary: Option<Summary>) -> Self {
        match summary {
            Some(summary) => Self::Between(summary.least.to_f64(), summary.most.to_f64()),
            None => Self::Between(0.0, 0.0),
        }
    }

    pub fn colour(self, value: f64) -> Rgb {
        match self {
            Self::WriteCounts => WRITE_COLOURS[(value as usize).min(2)],
            Self::Between(..) if !value.is_finite() => NOT_FINITE,
            Self::Between(least, most) => {
                let share = if most > least { ((value - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
                RAMP[(share * 255.0 + 0.5) as usize]
            }
        }
    }
}

pub struct Picture {
    /// RGBA, row by row.
    pub texels: Vec<[u8; 4]>,
    pub columns: u32,
    /// Where it lies on the canvas.
    pub rect_px: Rect,
    /// The index of each texel's element, or `None` past the buffer's end.
    pub indices: Vec<Option<u32>>,
}

impl Picture {
    /// With `pixels`, each element has its colour already.
    pub fn new(
        values: &Values,
        scale: Scale,
        pixels: Option<&[[u8; 4]]>,
        layout: &Layout,
        camera: &Camera,
        viewport: &Viewport,
    ) -> Self {
        let [across, down] = [0, 1].map(|direction| camera.visible(layout, viewport, direction));
        let rect_px = [
            camera.px_from_cell(0, across.start.into()),
            camera.px_from_cell(1, down.start.into()),
            across.len() as f64 * camera.cell_px,
            down.len() as f64 * camera.cell_px,
        ];
        let columns = sampled(across, camera.cell_px);
        let length = values.element_count();
        let mut texels = Vec::new();
        let mut indices = Vec::new();
        for row in sampled(down, camera.cell_px) {
            let in_row = columns.iter().map(|column| row * layout.axes[0].cells + column);
            let in_row = Vec::from_iter(in_row.filter(|&index| index < length));
            let end = texels.len() + columns.len();
            if let Some(pixels) = pixels {
                texels.extend(in_row.iter().map(|&index| pixels[index as usize]));
            } else {
                let colours = values.means(&in_row).into_iter().map(|value| scale.colour(value));
                texels.extend(colours.map(|[red, green, blue]| [red, green, blue, 255]));
            }
            // The last row may end early.
            texels.resize(end, [0; 4]);
            indices.extend(in_row.into_iter().map(Some));
            indices.resize(end, None);
        }
        Self { texels, columns: columns.len() as u32, rect_px, indices }
    }
}

/// Every one of these cells if each takes a pixel or more, and otherwise one for each pixel.
fn sampled(cells: std::ops::Range<u32>, cell_px: f64) -> Vec<u32> {
    let count = (cells.len() as f64 * cell_px.min(1.0)).ceil() as u64;
    (0..count).map(|texel| cells.start + (texel * cells.len() as u64 / count) as u32).collect()
}
