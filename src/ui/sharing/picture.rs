//! The picture on screen as a PNG, with its caption.

use leptos::prelude::*;
use ndrange_figures::grid::Label;
use wasm_bindgen::JsValue;

use crate::ui::browser::files::png_of_canvas;
use crate::ui::state::Store;
use crate::ui::widgets::Pen;

const LINE_PX: f64 = 24.0;
const MARGIN_PX: f64 = 12.0;
/// A narrow picture still leaves this much room for its caption.
const CAPTION_WIDTH_PX: f64 = 860.0;

/// `None` if there is no picture on screen.
pub async fn png(store: &Store) -> Option<JsValue> {
    let (canvas, caption) = store.pictures.read_value().iter().find(|(canvas, _)| canvas.is_connected()).cloned()?;
    let pen = Pen::offscreen()?;
    let lines = caption.try_get_untracked()?;
    let [width, height] = [canvas.client_width(), canvas.client_height()].map(f64::from);
    let top = lines.len() as f64 * LINE_PX + MARGIN_PX;
    let size_px = [width.max(CAPTION_WIDTH_PX) + 2.0 * MARGIN_PX, top + height + MARGIN_PX];
    pen.begin(size_px);
    pen.context.set_fill_style_str(&pen.palette.paper);
    pen.context.fill_rect(0.0, 0.0, size_px[0] + 1.0, size_px[1] + 1.0);
    let left = ((size_px[0] - width) / 2.0).floor();
    pen.context.draw_image_with_html_canvas_element_and_dw_and_dh(&canvas, left, top, width, height).ok()?;
    for (index, text) in lines.into_iter().enumerate() {
        let font = format!("{}px {}", if index == 0 { 17 } else { 13 }, pen.palette.sans);
        let label = Label { text, at_px: [MARGIN_PX, (index as f64 + 0.8) * LINE_PX] };
        pen.labels(&[label], &pen.palette.ink, "left", &font);
    }
    png_of_canvas(&pen.canvas).await
}
