//! Puts the grid's raster and marks on a canvas.

use ndrange_experiment::Colouring;
use ndrange_figures::grid::{Highlights, Label, Marks, Raster, Rect, Shading};
use ndrange_text::Terms;
use ndrange_trace::Trace;

use crate::ui::widgets::{Frame, Pen};

pub struct Painter {
    pen: Pen,
    raster: Raster,
    content: u32,
}

impl Painter {
    pub fn new(pen: Pen) -> Self {
        Self { pen, raster: Raster::default(), content: 0 }
    }

    /// Clears the canvas. `content` changes whenever the colours do.
    pub fn begin(&mut self, size_px: [f64; 2], content: u32) {
        if self.content != content {
            self.content = content;
            self.raster.forget();
            self.pen.read_palette();
        }
        self.pen.begin(size_px);
    }

    pub fn paint(&mut self, trace: &Trace, shading: &Shading, frame: &Frame, terms: &Terms, highlights: Highlights) {
        let Frame { layout, viewport, camera } = frame;
        self.raster.update(trace, shading, layout, camera, viewport);
        let marks = Marks::new(trace, shading, terms, layout, camera, viewport, highlights);

        let pen = &self.pen;
        let area = self.raster.rect_px(camera);
        pen.context.save();
        pen.context.begin_path();
        pen.context.rect(viewport.corner_px[0], viewport.corner_px[1], viewport.size_px[0], viewport.size_px[1]);
        pen.context.clip();
        pen.image(&self.raster.texels, self.raster.size[0] as u32, area);
        self.separate_cells(&marks, area);
        self.group_borders(&marks, area, shading.colouring, camera.cell_px);
        self.unused_cells(&marks);
        pen.numbers(&marks.numbers, marks.number_font_px);
        self.highlights(&marks);
        pen.context.restore();
        self.axes(&marks);
    }

    /// Rules run right across the image.
    fn rules(
        &self,
        [left, top, width, height]: Rect,
        [vertical, horizontal]: &[Vec<f64>; 2],
        colour: &str,
        thickness: f64,
    ) {
        let context = &self.pen.context;
        let start = |at: f64| at.round() - (thickness / 2.0).floor();
        context.set_fill_style_str(colour);
        for &x in vertical {
            context.fill_rect(start(x), top, thickness, height.ceil());
        }
        for &y in horizontal {
            context.fill_rect(left, start(y), width.ceil(), thickness);
        }
    }

    fn separate_cells(&self, marks: &Marks, area: Rect) {
        let Pen { context, palette, .. } = &self.pen;
        if let Some(tile) = marks.tile {
            self.pen.separate_tiles(tile);
            return;
        }
        let _ = context.set_global_composite_operation("source-atop");
        context.set_global_alpha(0.55);
        self.rules(area, &marks.cell_lines, &palette.paper, 1.0);
        self.rules(area, &marks.lattice_lines, &palette.paper, 1.0);
        context.set_global_alpha(1.0);
        let _ = context.set_global_composite_operation("source-over");
    }

    fn group_borders(&self, marks: &Marks, area: Rect, colouring: Colouring, cell_px: f64) {
        let Pen { context, palette, .. } = &self.pen;
        context.set_fill_style_str(&palette.ink);
        for &[x, y, width, height] in &marks.subgroup_edges {
            context.fill_rect(x - 1.0, y - 1.0, width + 2.0, height + 2.0);
        }
        if !marks.group_panels.is_empty() {
            let gap = (cell_px / 2.0).clamp(0.5, 2.5);
            context.begin_path();
            for &[x, y, width, height] in &marks.group_panels {
                let _ = context.round_rect_with_f64(
                    x - gap,
                    y - gap,
                    width + 2.0 * gap - 1.0,
                    height + 2.0 * gap - 1.0,
                    2.0 * gap,
                );
            }
            self.pen.stroke(&palette.border, 1.5);
            return;
        }
        let border = if colouring == Colouring::Group { &palette.paper } else { &palette.border };
        let thickness = match cell_px {
            20.0.. => 3.0,
            4.0.. => 2.0,
            _ => 1.0,
        };
        context.save();
        if marks.has_gaps {
            let _ = context.set_global_composite_operation("source-atop");
        }
        self.rules(area, &marks.group_lines, border, thickness);
        for &[x, y, width, height] in &marks.ragged_edges {
            let reach = thickness / 2.0;
            context.fill_rect(x.round() - reach, y.round() - reach, width + thickness, height + thickness);
        }
        context.restore();
    }

    /// Padding is struck through, and an idle lane holds an empty ring.
    fn unused_cells(&self, marks: &Marks) {
        let Pen { context, palette, .. } = &self.pen;
        context.begin_path();
        // The stroke keeps to a corner if the cell has a number in it.
        let [_, _, on_padding] = &marks.numbers;
        let struck = if on_padding.is_empty() { 0.9 } else { 0.35 };
        for &[x, y, width, height] in &marks.padding {
            context.move_to(x + 1.0, y + height * struck);
            context.line_to(x + width * struck, y + 1.0);
        }
        self.pen.stroke(&palette.faint, 1.0);
        context.begin_path();
        for &[x, y, width, height] in &marks.idle_lanes {
            let centre = [x + width / 2.0, y + height / 2.0];
            let radius = (width / 5.0).min(6.0);
            context.move_to(centre[0] + radius, centre[1]);
            let _ = context.arc(centre[0], centre[1], radius, 0.0, std::f64::consts::TAU);
        }
        self.pen.stroke(&palette.subgroup, 1.0);
    }

    fn highlights(&self, marks: &Marks) {
        let pen = &self.pen;
        let palette = &self.pen.palette;
        pen.outline(&marks.later_enqueues, &palette.faint, 2.0, 2.0);
        if marks.group_panels.is_empty() {
            pen.outline(marks.selected_group.as_slice(), &palette.group, 2.0, 2.0);
        }
        pen.outline(&marks.disagreeing, &palette.wrong, 4.0, 14.0);
        pen.outline(&marks.marked, &palette.wrong, 3.0, 8.0);
        pen.outline(marks.selected_item.as_slice(), &palette.ink, 2.5, 10.0);
        pen.labels(&marks.captions, &palette.group, "left", &format!("600 13px {}", palette.sans));
        pen.labels(&marks.spans, &palette.global, "left", &format!("13px {}", palette.sans));
    }

    fn axes(&self, marks: &Marks) {
        let pen = &self.pen;
        let palette = &self.pen.palette;
        let numerals = format!("12px {}", palette.mono);
        let words = format!("12px {}", palette.sans);
        let [across, down] = &marks.axis_titles;
        pen.labels(&marks.ticks[0], &palette.faint, "center", &numerals);
        pen.labels(&marks.ticks[1], &palette.faint, "right", &numerals);
        pen.labels(std::slice::from_ref(across), &palette.faint, "center", &words);
        pen.context.save();
        let _ = pen.context.translate(down.at_px[0], down.at_px[1]);
        let _ = pen.context.rotate(-std::f64::consts::FRAC_PI_2);
        pen.labels(&[Label { text: down.text.clone(), at_px: [0.0; 2] }], &palette.faint, "center", &words);
        pen.context.restore();
    }
}
