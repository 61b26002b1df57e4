//! Puts the grid's raster and marks on a 2D canvas, which needs no WebGPU.

use leptos::prelude::{document, window};
use ndrange_lab_core::grid::{Camera, Colouring, Label, Marks, Raster, Rect, Shading};
use ndrange_launch::{Ids, Sizes};
use ndrange_trace::Trace;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d as Context, HtmlCanvasElement, ImageData};

use super::grid_view::Frame;

/// The style sheet's colours and fonts.
#[derive(Default)]
struct Palette {
    paper: String,
    ink: String,
    faint: String,
    group: String,
    border: String,
    subgroup: String,
    wrong: String,
    mono: String,
    sans: String,
}

impl Palette {
    fn of(canvas: &HtmlCanvasElement) -> Self {
        let Ok(Some(style)) = window().get_computed_style(canvas) else { return Self::default() };
        let value = |name: &str| style.get_property_value(name).unwrap_or_default();
        Self {
            paper: value("--paper"),
            ink: value("--ink"),
            faint: value("--faint"),
            group: value("--group"),
            border: value("--group-border"),
            subgroup: value("--subgroup"),
            wrong: value("--wrong"),
            mono: value("--mono"),
            sans: value("--sans"),
        }
    }
}

pub struct Painter {
    canvas: HtmlCanvasElement,
    context: Context,
    /// Holds the raster at one pixel per texel, to be scaled onto the canvas.
    texture: (HtmlCanvasElement, Context),
    raster: Raster,
    palette: Palette,
    content: Option<u32>,
}

fn context_of(canvas: &HtmlCanvasElement) -> Option<Context> {
    canvas.get_context("2d").ok()??.dyn_into().ok()
}

impl Painter {
    pub fn new(canvas: HtmlCanvasElement) -> Option<Self> {
        let texture: HtmlCanvasElement = document().create_element("canvas").ok()?.dyn_into().ok()?;
        let texture_context = context_of(&texture)?;
        Some(Self {
            context: context_of(&canvas)?,
            canvas,
            texture: (texture, texture_context),
            raster: Raster::default(),
            palette: Palette::default(),
            content: None,
        })
    }

    /// Clears the canvas. `content` changes whenever the colours do.
    pub fn begin(&mut self, size_px: [f64; 2], content: u32) {
        if self.content.replace(content) != Some(content) {
            self.raster.forget();
            self.palette = Palette::of(&self.canvas);
        }
        let density = window().device_pixel_ratio() * super::browser::magnification(&self.canvas);
        let size_device_px = size_px.map(|px| (px * density).round() as u32);
        if [self.canvas.width(), self.canvas.height()] != size_device_px {
            self.canvas.set_width(size_device_px[0]);
            self.canvas.set_height(size_device_px[1]);
        }
        let _ = self.context.set_transform(density, 0.0, 0.0, density, 0.0, 0.0);
        self.context.clear_rect(0.0, 0.0, size_px[0], size_px[1]);
    }

    pub fn paint(
        &mut self,
        trace: &Trace,
        colouring: Colouring,
        frame: &Frame,
        selected: Option<Ids>,
        marked: &[Sizes],
    ) {
        let Frame { layout, viewport, camera } = frame;
        let shading = Shading::new(trace, colouring);
        self.raster.update(trace, &shading, layout, camera, viewport);
        let marks = Marks::new(trace, &shading, layout, camera, viewport, selected, marked);

        let context = &self.context;
        context.save();
        context.begin_path();
        context.rect(viewport.corner_px[0], viewport.corner_px[1], viewport.size_px[0], viewport.size_px[1]);
        context.clip();
        context.set_text_baseline("middle");
        self.cells(self.raster.rect_px(camera));
        self.borders(&marks, colouring, camera);
        self.numbers(&marks);
        self.highlights(&marks);
        context.restore();
        self.axes(&marks);
    }

    fn cells(&self, [x, y, width, height]: Rect) {
        let ((texture, texture_context), [columns, rows]) =
            (&self.texture, self.raster.size.map(|texels| texels as u32));
        let bytes = Clamped(self.raster.texels.as_flattened());
        // An empty raster is the only one that fails.
        let Ok(image) = ImageData::new_with_u8_clamped_array(bytes, columns) else { return };
        if texture.width() < columns || texture.height() < rows {
            texture.set_width(columns.max(texture.width()).next_multiple_of(256));
            texture.set_height(rows.max(texture.height()).next_multiple_of(256));
        }
        let _ = texture_context.put_image_data(&image, 0.0, 0.0);
        self.context.set_image_smoothing_enabled(false);
        let _ = self.context.draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh(
            texture,
            0.0,
            0.0,
            columns.into(),
            rows.into(),
            x,
            y,
            width,
            height,
        );
    }

    /// Rules run right across the image, and show only where there are cells.
    fn rules(
        &self,
        [left, top, width, height]: Rect,
        [vertical, horizontal]: &[Vec<f64>; 2],
        colour: &str,
        thickness: f64,
    ) {
        let start = |at: f64| at.round() - (thickness / 2.0).floor();
        self.context.set_fill_style_str(colour);
        vertical.iter().for_each(|&x| self.context.fill_rect(start(x), top, thickness, height.ceil()));
        horizontal.iter().for_each(|&y| self.context.fill_rect(left, start(y), width.ceil(), thickness));
    }

    fn borders(&self, marks: &Marks, colouring: Colouring, camera: &Camera) {
        let (area, cell_px) = (self.raster.rect_px(camera), camera.cell_px);
        let (context, palette) = (&self.context, &self.palette);
        let _ = context.set_global_composite_operation("source-atop");
        context.set_global_alpha(0.55);
        self.rules(area, &marks.cell_lines, &palette.paper, 1.0);
        self.rules(area, &marks.lattice_lines, &palette.paper, 1.0);
        context.set_global_alpha(1.0);
        context.set_fill_style_str(&palette.ink);
        for &[x, y, width, height] in &marks.subgroup_edges {
            context.fill_rect(x - 1.0, y - 1.0, width + 2.0, height + 2.0);
        }
        let border = if colouring == Colouring::Group { &palette.paper } else { &palette.border };
        let thickness = match cell_px {
            20.0.. => 4.0,
            4.0.. => 2.0,
            _ => 1.0,
        };
        self.rules(area, &marks.group_lines, border, thickness);
        for &[x, y, width, height] in &marks.ragged_edges {
            let reach = thickness / 2.0;
            context.fill_rect(x.round() - reach, y.round() - reach, width + thickness, height + thickness);
        }
        let _ = context.set_global_composite_operation("source-over");

        // Padding is struck through, and an idle lane holds an empty ring.
        context.begin_path();
        let struck = if marks.numbers[2].is_empty() { 1.0 } else { 0.35 };
        for &[x, y, width, height] in &marks.padding {
            context.move_to(x, y + height * struck);
            context.line_to(x + width * struck, y);
        }
        self.stroke(&palette.faint, 1.0);
        context.begin_path();
        for &[x, y, width, height] in &marks.idle_lanes {
            let (centre, radius) = ([x + width / 2.0, y + height / 2.0], (width / 5.0).min(6.0));
            context.move_to(centre[0] + radius, centre[1]);
            let _ = context.arc(centre[0], centre[1], radius, 0.0, std::f64::consts::TAU);
        }
        self.stroke(&palette.subgroup, 1.0);
    }

    fn stroke(&self, colour: &str, thickness: f64) {
        self.context.set_stroke_style_str(colour);
        self.context.set_line_width(thickness);
        self.context.stroke();
    }

    /// Outlines that stay visible however small the boxes, and on any colour.
    fn outline(&self, rects: &[Rect], colour: &str, thickness: f64, smallest_px: f64) {
        self.context.begin_path();
        for &[x, y, width, height] in rects {
            let [wider, taller] = [width, height].map(|length| (smallest_px - length).max(0.0));
            self.context.rect((x - wider / 2.0).round(), (y - taller / 2.0).round(), width + wider, height + taller);
        }
        self.stroke(&self.palette.paper, thickness + 2.0);
        self.stroke(colour, thickness);
    }

    fn highlights(&self, marks: &Marks) {
        let palette = &self.palette;
        self.outline(&marks.later_enqueues, &palette.faint, 2.0, 2.0);
        self.outline(marks.selected_group.as_slice(), &palette.group, 2.0, 2.0);
        self.outline(&marks.disagreeing, &palette.wrong, 4.0, 14.0);
        self.outline(&marks.marked, &palette.wrong, 3.0, 8.0);
        self.outline(marks.selected_item.as_slice(), &palette.ink, 3.0, 10.0);
        self.labels(&marks.captions, &palette.group, "left", &format!("12px {}", palette.sans));
    }

    fn labels(&self, labels: &[Label], colour: &str, align: &str, font: &str) {
        self.context.set_font(font);
        self.context.set_fill_style_str(colour);
        self.context.set_text_align(align);
        for Label { text, at_px: [x, y] } in labels {
            let _ = self.context.fill_text(text, *x, y.round() + 1.0);
        }
    }

    fn numbers(&self, marks: &Marks) {
        let font = format!("{}px {}", marks.number_font_px.max(1.0), self.palette.mono);
        for (labels, colour) in marks.numbers.iter().zip(["#0b1016", "#fff", &self.palette.ink]) {
            self.labels(labels, colour, "center", &font);
        }
    }

    fn axes(&self, marks: &Marks) {
        let (context, Palette { faint, mono, sans, .. }) = (&self.context, &self.palette);
        let (numerals, words) = (format!("12px {mono}"), format!("12px {sans}"));
        let [across, down] = &marks.axis_titles;
        context.set_text_baseline("middle");
        self.labels(&marks.ticks[0], faint, "center", &numerals);
        self.labels(&marks.ticks[1], faint, "right", &numerals);
        self.labels(std::slice::from_ref(across), faint, "center", &words);
        context.save();
        let _ = context.translate(down.at_px[0], down.at_px[1]);
        let _ = context.rotate(-std::f64::consts::FRAC_PI_2);
        self.labels(&[Label { text: down.text.clone(), at_px: [0.0; 2] }], faint, "center", &words);
        context.restore();
    }
}
