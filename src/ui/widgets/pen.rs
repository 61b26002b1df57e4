//! Draws on a 2D canvas, which needs no WebGPU, in the style sheet's colours and fonts.

use leptos::prelude::{document, window};
use ndrange_figures::grid::{Label, Rect};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d as Context, CanvasWindingRule, Element, HtmlCanvasElement, ImageData};

use crate::ui::browser::dom::style_of;

/// The texture grows in steps of this, so that it is seldom made anew.
const TEXTURE_STEP_PX: u32 = 256;

/// How much larger than usual a canvas's lettering is, as when presenting. A view counts in pixels of that size.
pub fn magnification(canvas: &Element) -> f64 {
    style_of(canvas, "--canvas-percent").trim().parse::<u32>().map_or(1.0, |percent| f64::from(percent) / 100.0)
}

#[derive(Default)]
pub struct Palette {
    pub paper: String,
    pub ink: String,
    pub faint: String,
    pub global: String,
    pub group: String,
    pub border: String,
    pub subgroup: String,
    pub wrong: String,
    pub mono: String,
    pub sans: String,
}

pub struct Pen {
    pub canvas: HtmlCanvasElement,
    pub context: Context,
    pub palette: Palette,
    /// Holds an image at one pixel per texel, to be scaled onto the canvas.
    texture: (HtmlCanvasElement, Context),
}

fn context_of(canvas: &HtmlCanvasElement) -> Option<Context> {
    canvas.get_context("2d").ok()??.dyn_into().ok()
}

fn new_canvas() -> Option<HtmlCanvasElement> {
    document().create_element("canvas").ok()?.dyn_into().ok()
}

impl Pen {
    pub fn new(canvas: HtmlCanvasElement) -> Option<Self> {
        let texture = new_canvas()?;
        let texture_context = context_of(&texture)?;
        let mut pen = Self {
            context: context_of(&canvas)?,
            canvas,
            palette: Palette::default(),
            texture: (texture, texture_context),
        };
        pen.read_palette();
        Some(pen)
    }

    /// On a canvas that is not in the page.
    pub fn offscreen() -> Option<Self> {
        Self::new(new_canvas()?)
    }

    pub fn read_palette(&mut self) {
        let Some(root) = document().document_element() else { return };
        let variable = |name: &str| style_of(&root, &format!("--{name}"));
        self.palette = Palette {
            paper: variable("paper"),
            ink: variable("ink"),
            faint: variable("faint"),
            global: variable("global"),
            group: variable("group"),
            border: variable("group-border"),
            subgroup: variable("subgroup"),
            wrong: variable("wrong"),
            mono: variable("mono"),
            sans: variable("sans"),
        };
    }

    /// The canvas's own pixels to one of the view's.
    fn density(&self) -> f64 {
        window().device_pixel_ratio() * magnification(&self.canvas)
    }

    /// Clears the canvas, and gives it this size.
    pub fn begin(&self, size_px: [f64; 2]) {
        let density = self.density();
        let size_device_px = size_px.map(|px| (px * density).round() as u32);
        if [self.canvas.width(), self.canvas.height()] != size_device_px {
            self.canvas.set_width(size_device_px[0]);
            self.canvas.set_height(size_device_px[1]);
        }
        let _ = self.context.set_transform(density, 0.0, 0.0, density, 0.0, 0.0);
        self.context.clear_rect(0.0, 0.0, size_px[0], size_px[1]);
        self.context.set_text_baseline("middle");
    }

    pub fn image(&self, texels: &[[u8; 4]], columns: u32, [x, y, width, height]: Rect) {
        let (texture, texture_context) = &self.texture;
        // An empty image is the only one that fails.
        let Ok(image) = ImageData::new_with_u8_clamped_array(Clamped(texels.as_flattened()), columns) else { return };
        let rows = texels.len() as u32 / columns;
        if texture.width() < columns || texture.height() < rows {
            texture.set_width(columns.max(texture.width()).next_multiple_of(TEXTURE_STEP_PX));
            texture.set_height(rows.max(texture.height()).next_multiple_of(TEXTURE_STEP_PX));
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

    /// Makes rounded tiles of the cells that are drawn so far. `cell` is any one of them.
    /// One pattern covers them all, since a path of thousands of tiles can take a GPU seconds to draw.
    pub fn separate_tiles(&self, [x, y, side, _]: Rect) -> Option<()> {
        let stencil = new_canvas()?;
        let stencil_px = (side * self.density()).round();
        stencil.set_width(stencil_px as u32);
        stencil.set_height(stencil_px as u32);
        let cutter = context_of(&stencil)?;
        let gap = (side / 14.0).round().clamp(1.0, 4.0);
        let near = (gap / 2.0).floor();
        let length = side - gap;
        cutter.scale(stencil_px / side, stencil_px / side).ok()?;
        cutter.rect(0.0, 0.0, side, side);
        cutter.round_rect_with_f64(near, near, length, length, (side / 7.0).min(6.0)).ok()?;
        cutter.set_fill_style_str(&self.palette.paper);
        cutter.fill_with_canvas_winding_rule(CanvasWindingRule::Evenodd);

        let pattern = self.context.create_pattern_with_html_canvas_element(&stencil, "repeat").ok()??;
        self.context.begin_path();
        let [width, height] = [self.canvas.width(), self.canvas.height()].map(|px| f64::from(px) / self.density());
        self.context.rect(0.0, 0.0, width, height);
        self.context.save();
        let _ = self.context.transform(side / stencil_px, 0.0, 0.0, side / stencil_px, x % side, y % side);
        let _ = self.context.set_global_composite_operation("source-atop");
        self.context.set_fill_style_canvas_pattern(&pattern);
        self.context.fill();
        self.context.restore();
        Some(())
    }

    pub fn stroke(&self, colour: &str, thickness: f64) {
        self.context.set_stroke_style_str(colour);
        self.context.set_line_width(thickness);
        self.context.stroke();
    }

    /// Outlines that stay visible however small the boxes, and on any colour.
    pub fn outline(&self, rects: &[Rect], colour: &str, thickness: f64, smallest_px: f64) {
        self.context.begin_path();
        for &[x, y, width, height] in rects {
            let [wider, taller] = [width, height].map(|length| (smallest_px - length).max(0.0));
            let corner = [(x - wider / 2.0).round(), (y - taller / 2.0).round()];
            let _ = self.context.round_rect_with_f64(corner[0], corner[1], width + wider, height + taller, 3.0);
        }
        self.stroke(&self.palette.paper, thickness + 2.0);
        self.stroke(colour, thickness);
    }

    pub fn labels(&self, labels: &[Label], colour: &str, align: &str, font: &str) {
        self.context.set_font(font);
        self.context.set_fill_style_str(colour);
        self.context.set_text_align(align);
        for Label { text, at_px: [x, y] } in labels {
            let _ = self.context.fill_text(text, *x, y.round() + 1.0);
        }
    }

    /// The numbers on light cells, on dark cells, and on no colour.
    pub fn numbers(&self, labels: &[Vec<Label>], size_px: f64) {
        let font = format!("{}px {}", size_px.max(1.0) as u32, self.palette.mono);
        for (labels, colour) in labels.iter().zip(["#0b1016", "#fff", &self.palette.ink]) {
            self.labels(labels, colour, "center", &font);
        }
    }
}
