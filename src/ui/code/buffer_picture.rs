//! A buffer as a zoomable picture, one cell for each element, with the selection drawn over it.

use leptos::prelude::*;
use ndrange_experiment::PixelLayout;
use ndrange_figures::grid::{Label, Layout, Rect, Viewport};
use ndrange_figures::output::{Picture, Pixels, Scale};
use ndrange_findings::Verb;
use ndrange_launch::Ids;
use ndrange_values::{Summary, Values};

use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Frame, Pen, Ramp, Sheet, SheetCanvas, ZoomButtons};

const SMALLEST_TILE_PX: f64 = 12.0;
const SMALLEST_FONT_PX: f64 = 9.0;

pub struct Drawn {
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

impl Drawn {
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
        let on_the_scale = || {
            self.values
                .means(&Vec::from_iter(0..self.values.element_count()))
                .into_iter()
                .map(|value| self.scale.colour(value))
                .map(|[r, g, b]| [r, g, b, 255])
                .collect()
        };
        self.pixels.clone().unwrap_or_else(on_the_scale)
    }

    pub fn layout(&self) -> Option<Layout> {
        let length = Some(self.values.element_count()).filter(|&length| length > 0)?;
        Some(Layout::table(self.columns, length.div_ceil(self.columns)))
    }

    pub fn paint(&self, pen: &Pen, Frame { layout, viewport, camera }: &Frame) {
        let picture = Picture::new(&self.values, self.scale, self.pixels.as_deref(), layout, camera, viewport);
        pen.image(&picture.texels, picture.columns, picture.rect_px);
        if camera.cell_px < SMALLEST_TILE_PX {
            return;
        }
        pen.separate_tiles(camera.rect([0, 0], [1, 1]));
        let cells = picture.indices.iter().zip(&picture.texels).filter_map(|(index, texel)| Some(((*index)?, texel)));
        let place = |index: u32| [index % self.columns, index / self.columns];
        // A digit is 0.6 of the font size wide.
        let font_px = |characters: usize| {
            ((camera.cell_px - 7.0) / (0.6 * characters as f64)).min(camera.cell_px * 0.45).min(16.0)
        };
        if font_px(1) < SMALLEST_FONT_PX {
            return;
        }
        let mut labels = [Vec::new(), Vec::new()];
        for (index, [red, green, blue, _]) in cells {
            let is_dark = 2 * u32::from(*red) + 7 * u32::from(*green) + u32::from(*blue) < 1280;
            labels[usize::from(is_dark)]
                .push(Label { text: self.values.element_text(index), at_px: camera.centre_of(place(index)) });
        }
        let size_px = font_px(labels.iter().flatten().map(|label| label.text.len()).max().unwrap_or(1));
        if size_px >= SMALLEST_FONT_PX {
            pen.numbers(&labels, size_px);
        }
    }
}

#[component]
pub fn BufferPicture(
    #[prop(into)] drawn: Signal<Option<Shared<Drawn>>>,
    #[prop(into)] label: Signal<String>,
    /// The lines that go with the picture when it is exported.
    #[prop(into)]
    caption: Signal<Vec<String>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let Store { inspector, .. } = *store();
    let arrange = Callback::new(move |size_px| Some((drawn.get()?.layout()?, Viewport::filling(size_px))));
    let selected = Signal::derive(move || {
        let drawn = drawn.get()?;
        let (name, index) = inspector.element.get()?;
        let index = index / drawn.per_cell;
        (name == drawn.name && index < drawn.values.element_count())
            .then(|| [index % drawn.columns, index / drawn.columns, 0])
    });
    let select = Callback::new(move |[x, y, _]: Ids| {
        if let Some(drawn) = drawn.get_untracked().filter(|drawn| !drawn.name.is_empty()) {
            inspector.trace_back(
                drawn.name.clone(),
                (y * drawn.columns + x).min(drawn.values.element_count() - 1) * drawn.per_cell,
            );
        }
    });
    let sheet = Sheet::new(arrange, selected, select);
    let scene =
        Memo::new(move |_| (sheet.size_px.get(), sheet.frame.get(), drawn.get(), selected.get(), inspector.found()));
    Effect::new(move |pen: Option<Option<Pen>>| {
        sheet.restyled.track();
        let (size_px, frame, drawn, selected, found) = scene.get();
        let mut pen = pen.flatten().or_else(|| Pen::new(sheet.canvas.get_untracked()?))?;
        pen.read_palette();
        pen.begin(size_px);
        if let Some((frame, drawn)) = frame.zip(drawn) {
            drawn.paint(&pen, &frame);
            let cell = |index: u32| frame.camera.rect([index % drawn.columns, index / drawn.columns], [1, 1]);
            pen.outline(
                &Vec::from_iter(drawn.wrong.iter().map(|&index| shrunk(cell(index), 0.86))),
                &pen.palette.wrong,
                2.0,
                4.0,
            );
            // Once an element is chosen, a dot marks each one that the selected item read.
            let inspection =
                found.as_ref().filter(|found| found.focus.element.is_some()).map(|found| &found.inspection);
            let reads = inspection
                .iter()
                .flat_map(|own| own.by_item.iter().filter(|visit| own.regions[visit.region].name == drawn.name));
            let dots = Vec::from_iter(
                reads.filter(|visit| visit.verb == Verb::Reads).map(|visit| cell(visit.index / drawn.per_cell)),
            );
            pen.outline(
                &Vec::from_iter(dots.into_iter().map(|[x, y, side, _]| [x + side * 0.16, y + side * 0.16, 0.0, 0.0])),
                &pen.palette.global,
                3.0,
                3.0,
            );
            pen.outline(
                selected.map(|[x, y, _]| frame.camera.rect([x, y], [1, 1])).as_slice(),
                &pen.palette.ink,
                2.5,
                12.0,
            );
        }
        Some(pen)
    });
    let ramp = move || {
        let drawn = drawn.get()?;
        let ([low, high], Scale::Between(least, most)) = (drawn.ends.clone()?, drawn.scale) else { return None };
        let on_the_scale = |step: u8| drawn.scale.colour(least + (most - least) * f64::from(step) / 8.0);
        let colours =
            if drawn.pixels.is_some() { vec![[0; 3], [255; 3]] } else { Vec::from_iter((0..=8).map(on_the_scale)) };
        Some(view! { <Ramp low high colours /> })
    };
    view! {
        <div class="figure">
            <div class="picture"><SheetCanvas sheet label caption /></div>
            <div class="legend">
                <p class="scale">{ramp}</p>
                {children.map(|children| children())}
                <ZoomButtons sheet />
            </div>
        </div>
    }
}

fn shrunk([x, y, side, _]: Rect, share: f64) -> Rect {
    let margin = side * (1.0 - share) / 2.0;
    [x + margin, y + margin, side * share - 1.0, side * share - 1.0]
}
