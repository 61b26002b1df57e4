//! A buffer as a zoomable picture, one cell for each element, with the selection drawn over it.

use leptos::prelude::*;
use ndrange_experiment::PixelLayout;
use ndrange_figures::grid::{Label, Layout, Rect, Viewport};
use ndrange_figures::output::{Picture, Pixels, Scale};
use ndrange_findings::Verb;
use ndrange_launch::Ids;
use ndrange_values::{Summary, Values};

use crate::ui::state::{Inspected, Shared, Store, store};
use crate::ui::widgets::{CellCanvas, CellView, Frame, Pen, Ramp, ZoomButtons};

const SMALLEST_TILE_PX: f64 = 12.0;
const SMALLEST_FONT_PX: f64 = 9.0;
const LARGEST_FONT_PX: f64 = 16.0;
/// As a share of the font size.
const DIGIT_WIDTH: f64 = 0.6;
/// The legend's ramp has so many steps.
const RAMP_STEPS: u8 = 8;

/// A buffer's values, with how they are laid out and coloured.
pub struct Drawing {
    /// The buffer that a press on the picture chooses an element of.
    pub name: String,
    pub values: Values,
    pub scale: Scale,
    /// What the two ends of the scale stand for, if it is a ramp.
    pub ends: Option<[String; 2]>,
    pub columns: u32,
    /// The elements that differ from what is expected.
    pub wrong: Vec<u32>,
    /// If it is drawn as a picture, the colour of each cell, and the buffer's elements in each.
    pub pixels: Option<Vec<[u8; 4]>>,
    pub per_cell: u32,
}

impl Drawing {
    /// It is coloured over the range of `basis`.
    pub fn new(name: &str, values: &Values, basis: Option<Summary>, columns: u32) -> Self {
        let ends = basis.map(|summary| [summary.least.to_string(), summary.most.to_string()]);
        Self {
            name: name.into(),
            values: values.clone(),
            scale: Scale::of(basis),
            ends,
            columns,
            wrong: Vec::new(),
            pixels: None,
            per_cell: 1,
        }
    }

    /// With no layout it stays a heat map.
    pub fn in_layout(self, layout: Option<PixelLayout>, basis: Option<Summary>) -> Self {
        let Some(layout) = layout else { return self };
        let Pixels { colours, values, elements, ends } = Pixels::new(&self.values, layout, basis);
        let ends = (layout == PixelLayout::Grey).then(|| ends.map(|end| (end as f32).to_string()));
        Self {
            values,
            ends,
            pixels: Some(colours),
            per_cell: elements,
            wrong: self.wrong.iter().map(|index| index / elements).collect(),
            ..self
        }
    }

    /// One for each cell.
    pub fn colours(&self) -> Vec<[u8; 4]> {
        if let Some(pixels) = &self.pixels {
            return pixels.clone();
        }
        let means = self.values.means(&Vec::from_iter(0..self.values.element_count()));
        means
            .into_iter()
            .map(|value| self.scale.colour(value))
            .map(|[red, green, blue]| [red, green, blue, 255])
            .collect()
    }

    /// The column and the row of a cell.
    fn position_of(&self, index: u32) -> [u32; 2] {
        [index % self.columns, index / self.columns]
    }

    pub fn layout(&self) -> Option<Layout> {
        let length = self.values.element_count();
        (length > 0).then(|| Layout::table(self.columns, length.div_ceil(self.columns)))
    }

    pub fn paint(&self, pen: &Pen, Frame { layout, viewport, camera }: &Frame) {
        let picture = Picture::new(&self.values, self.scale, self.pixels.as_deref(), layout, camera, viewport);
        pen.image(&picture.texels, picture.columns, picture.rect_px);
        if camera.cell_px < SMALLEST_TILE_PX {
            return;
        }
        pen.separate_tiles(camera.rect([0, 0], [1, 1]));
        let font_px = |characters: usize| {
            let fitting_width = (camera.cell_px - 7.0) / (DIGIT_WIDTH * characters as f64);
            fitting_width.min(camera.cell_px * 0.45).min(LARGEST_FONT_PX)
        };
        if font_px(1) < SMALLEST_FONT_PX {
            return;
        }
        let mut on_light = Vec::new();
        let mut on_dark = Vec::new();
        for (index, &texel) in picture.indices.iter().zip(&picture.texels) {
            let Some(index) = *index else { continue };
            let label =
                Label { text: self.values.element_text(index), at_px: camera.centre_of(self.position_of(index)) };
            if is_dark(texel) {
                on_dark.push(label);
            } else {
                on_light.push(label);
            }
        }
        let labels = [on_light, on_dark];
        let size_px = font_px(labels.iter().flatten().map(|label| label.text.len()).max().unwrap_or(1));
        if size_px >= SMALLEST_FONT_PX {
            pen.numbers(&labels, size_px);
        }
    }
}

/// Whether its brightness, weighted as the eye does, is below half.
fn is_dark([red, green, blue, _]: [u8; 4]) -> bool {
    2 * u32::from(red) + 7 * u32::from(green) + u32::from(blue) < 10 * 128
}

/// All that the canvas shows. It is painted again when this changes.
#[derive(Clone, PartialEq)]
struct Scene {
    size_px: [f64; 2],
    frame: Option<Frame>,
    drawing: Option<Shared<Drawing>>,
    selected: Option<Ids>,
    inspected: Option<Shared<Inspected>>,
}

impl Scene {
    fn paint(&self, pen: &Pen) {
        pen.begin(self.size_px);
        let (Some(frame), Some(drawing)) = (&self.frame, &self.drawing) else { return };
        drawing.paint(pen, frame);
        let cell = |index: u32| frame.camera.rect(drawing.position_of(index), [1, 1]);
        let wrong = Vec::from_iter(drawing.wrong.iter().map(|&index| shrunk(cell(index), 0.86)));
        pen.outline(&wrong, &pen.palette.wrong, 2.0, 4.0);
        // Once an element is chosen, a dot marks each one that the selected item read.
        let mut dots = Vec::new();
        if let Some(inspected) = &self.inspected
            && inspected.focus.element.is_some()
        {
            for visit in &inspected.inspection.by_item {
                if visit.verb == Verb::Reads && inspected.inspection.regions[visit.region].name == drawing.name {
                    let [x, y, side, _] = cell(visit.index / drawing.per_cell);
                    dots.push([x + side * 0.16, y + side * 0.16, 0.0, 0.0]);
                }
            }
        }
        pen.outline(&dots, &pen.palette.global, 3.0, 3.0);
        let selected = self.selected.map(|[x, y, _]| frame.camera.rect([x, y], [1, 1]));
        pen.outline(selected.as_slice(), &pen.palette.ink, 2.5, 12.0);
    }
}

#[component]
pub fn BufferPicture(
    #[prop(into)] drawing: Signal<Option<Shared<Drawing>>>,
    #[prop(into)] label: Signal<String>,
    /// The lines that go with the picture when it is exported.
    #[prop(into)]
    caption: Signal<Vec<String>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let Store { inspector, .. } = *store();
    let arrange = Callback::new(move |size_px| Some((drawing.get()?.layout()?, Viewport::filling(size_px))));
    let selected = Signal::derive(move || {
        let drawing = drawing.get()?;
        let (name, index) = inspector.element.get()?;
        let index = index / drawing.per_cell;
        (name == drawing.name && index < drawing.values.element_count())
            .then(|| [index % drawing.columns, index / drawing.columns, 0])
    });
    let select = Callback::new(move |[x, y, _]: Ids| {
        if let Some(drawing) = drawing.get_untracked().filter(|drawing| !drawing.name.is_empty()) {
            let cell = (y * drawing.columns + x).min(drawing.values.element_count() - 1);
            inspector.trace_back(drawing.name.clone(), cell * drawing.per_cell);
        }
    });
    let cell_view = CellView::new(arrange, selected, select);
    let scene = Memo::new(move |_| Scene {
        size_px: cell_view.size_px.get(),
        frame: cell_view.frame.get(),
        drawing: drawing.get(),
        selected: selected.get(),
        inspected: inspector.inspected(),
    });
    // The effect keeps its pen from one run to the next.
    Effect::new(move |pen: Option<Option<Pen>>| {
        cell_view.restyled.track();
        let scene = scene.get();
        let mut pen = pen.flatten().or_else(|| Pen::new(cell_view.canvas.get_untracked()?))?;
        pen.read_palette();
        scene.paint(&pen);
        Some(pen)
    });
    let ramp = move || {
        let drawing = drawing.get()?;
        let [low, high] = drawing.ends.clone()?;
        let Scale::Between(least, most) = drawing.scale else { return None };
        let colour_at =
            |step: u8| drawing.scale.colour(least + (most - least) * f64::from(step) / f64::from(RAMP_STEPS));
        let black_to_white = vec![[0; 3], [255; 3]];
        let colours = if drawing.pixels.is_some() { black_to_white } else { (0..=RAMP_STEPS).map(colour_at).collect() };
        Some(view! { <Ramp low high colours /> })
    };
    view! {
        <div class="figure">
            <div class="picture"><CellCanvas cell_view label caption /></div>
            <div class="legend">
                <p class="scale">{ramp}</p>
                {children.map(|children| children())}
                <ZoomButtons cell_view />
            </div>
        </div>
    }
}

fn shrunk([x, y, side, _]: Rect, share: f64) -> Rect {
    let margin = side * (1.0 - share) / 2.0;
    [x + margin, y + margin, side * share - 1.0, side * share - 1.0]
}
