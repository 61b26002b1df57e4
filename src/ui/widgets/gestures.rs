//! Pointer, wheel and keyboard input on a cell view.

use leptos::prelude::*;
use ndrange_figures::grid::{Cell, Step};
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::cell_view::CellView;
use super::pen::magnification;

/// A press that travels less is a click.
const CLICK_TRAVEL_PX: f64 = 5.0;
const KEY_PAN_PX: f64 = 80.0;
/// For a wheel that counts in lines.
const WHEEL_LINE_PX: f64 = 32.0;
/// The natural logarithm of the zoom: for each pixel of the wheel, for each of a pinch, and at most for one event.
const WHEEL_ZOOM: f64 = 0.003;
const PINCH_ZOOM: f64 = 0.01;
const MOST_ZOOM: f64 = 0.7;

#[derive(Default)]
struct Pressed {
    /// Each pointer's ID and last position.
    pointers: Vec<(i32, [f64; 2])>,
    travelled_px: f64,
}

#[derive(Clone, Copy)]
pub struct Gestures {
    cell_view: CellView,
    pressed: StoredValue<Pressed>,
}

fn position_px(event: &MouseEvent) -> [f64; 2] {
    let canvas = event_target::<Element>(event);
    let corner = canvas.get_bounding_client_rect();
    let scale = magnification(&canvas);
    [(f64::from(event.client_x()) - corner.left()) / scale, (f64::from(event.client_y()) - corner.top()) / scale]
}

fn distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

impl Gestures {
    pub fn new(cell_view: CellView) -> Self {
        Self { cell_view, pressed: StoredValue::default() }
    }

    pub fn press(self, event: &PointerEvent) {
        if event.button() != 0 {
            return;
        }
        let _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
        let mut pressed = self.pressed.write_value();
        pressed.pointers.retain(|(id, _)| *id != event.pointer_id());
        pressed.travelled_px = if pressed.pointers.is_empty() { 0.0 } else { CLICK_TRAVEL_PX };
        pressed.pointers.push((event.pointer_id(), position_px(event)));
    }

    pub fn drag(self, event: &PointerEvent) {
        let mut pressed = self.pressed.write_value();
        let Some(moved) = pressed.pointers.iter().position(|(id, _)| *id == event.pointer_id()) else { return };
        let to = position_px(event);
        let from = std::mem::replace(&mut pressed.pointers[moved].1, to);
        pressed.travelled_px += distance(from, to);
        match pressed.pointers[..] {
            [_] if pressed.travelled_px >= CLICK_TRAVEL_PX => self.pan([to[0] - from[0], to[1] - from[1]]),
            [_, _] => {
                // A pinch: the other finger's cell stays put, and this one's follows it.
                let anchor = pressed.pointers[1 - moved].1;
                let factor = distance(anchor, to).max(1.0) / distance(anchor, from).max(1.0);
                self.cell_view.move_camera(|camera, layout, viewport| camera.zoomed(layout, viewport, factor, anchor));
            }
            _ => {}
        }
    }

    pub fn release(self, event: &PointerEvent) {
        let mut pressed = self.pressed.write_value();
        let clicked =
            event.type_() == "pointerup" && pressed.pointers.len() == 1 && pressed.travelled_px < CLICK_TRAVEL_PX;
        pressed.pointers.retain(|(id, _)| *id != event.pointer_id());
        if clicked
            && let Some(frame) = self.cell_view.frame.get_untracked()
            && let Some(Cell::Item(position)) =
                frame.camera.cell_under(position_px(event)).map(|cell| frame.layout.cell_at(cell))
        {
            self.cell_view.select.run(position);
        }
    }

    pub fn wheel(self, event: &WheelEvent) {
        // Over a fitted view the wheel scrolls the page, unless there is nothing above to scroll to.
        let page_scrolls = event.delta_y() >= 0.0 || window().scroll_y().unwrap_or(0.0) > 0.0;
        if page_scrolls && !event.ctrl_key() && !untrack(|| self.cell_view.is_zoomed_in()) {
            return;
        }
        event.prevent_default();
        let unit_px = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { WHEEL_LINE_PX };
        // A touchpad's pinch arrives as small wheel steps with Ctrl.
        let rate = if event.ctrl_key() { PINCH_ZOOM } else { WHEEL_ZOOM };
        let factor = (-event.delta_y() * unit_px * rate).clamp(-MOST_ZOOM, MOST_ZOOM).exp();
        self.cell_view
            .move_camera(|camera, layout, viewport| camera.zoomed(layout, viewport, factor, position_px(event)));
    }

    pub fn key(self, event: &KeyboardEvent) {
        let Some(frame) = self.cell_view.frame.get_untracked() else { return };
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        let step = |step: Step| match step {
            Step::Across(by) if event.shift_key() => self.pan([-KEY_PAN_PX * f64::from(by), 0.0]),
            Step::Down(by) if event.shift_key() => self.pan([0.0, -KEY_PAN_PX * f64::from(by)]),
            _ => {
                let moved = |from| frame.layout.stepped(from, step).unwrap_or(from);
                self.cell_view.select.run(self.cell_view.selected.get_untracked().map_or([0; 3], moved));
            }
        };
        match event.key().as_str() {
            "ArrowLeft" => step(Step::Across(-1)),
            "ArrowRight" => step(Step::Across(1)),
            "ArrowUp" => step(Step::Down(-1)),
            "ArrowDown" => step(Step::Down(1)),
            "PageUp" => step(Step::Page(-1)),
            "PageDown" => step(Step::Page(1)),
            "Home" => self.cell_view.select.run([0; 3]),
            "End" => self.cell_view.select.run(frame.layout.last_position()),
            "+" | "=" => self.cell_view.zoom(2.0),
            "-" | "_" => self.cell_view.zoom(0.5),
            "f" | "F" | "0" => self.cell_view.fit(),
            _ => return,
        }
        event.prevent_default();
    }

    fn pan(self, by_px: [f64; 2]) {
        self.cell_view.move_camera(|camera, layout, viewport| camera.panned(layout, viewport, by_px));
    }
}
