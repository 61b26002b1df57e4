//! A cell view's canvas, and the buttons that zoom it.

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, ResizeObserver};

use super::buttons::Button;
use super::cell_view::CellView;
use super::gestures::Gestures;
use super::pen::magnification;
use crate::ui::browser::dom::listen;
use crate::ui::state::store;

#[component]
pub fn CellCanvas(
    cell_view: CellView,
    #[prop(into)] label: Signal<String>,
    /// The lines that go with the picture when it is exported.
    #[prop(into)]
    caption: Signal<Vec<String>>,
) -> impl IntoView {
    let gestures = Gestures::new(cell_view);
    listen("themechange", move |_| cell_view.restyled.notify());
    Effect::new(move || {
        if let Some(canvas) = cell_view.canvas.get() {
            follow_size(cell_view, canvas.clone());
            offer_for_export(canvas, caption);
        }
    });
    // Whichever view moved the selection, this one keeps it in sight.
    let selected = Memo::new(move |_| cell_view.selected.get());
    Effect::new(move || {
        if let Some(position) = selected.get() {
            cell_view
                .move_camera(|camera, layout, viewport| camera.revealing(layout, viewport, layout.cell_of(position)));
        }
    });
    view! {
        <canvas
            node_ref=cell_view.canvas
            tabindex="0"
            role="application"
            aria-label=label
            aria-description="Arrow keys select, Shift and arrows pan, + and − zoom, and F fits."
            class:zoomed=move || cell_view.is_zoomed_in()
            on:pointerdown=move |event| gestures.press(&event)
            on:pointermove=move |event| gestures.drag(&event)
            on:pointerup=move |event| gestures.release(&event)
            on:pointercancel=move |event| gestures.release(&event)
            on:wheel=move |event| gestures.wheel(&event)
            on:keydown=move |event| gestures.key(&event)
        />
    }
}

fn follow_size(cell_view: CellView, canvas: HtmlCanvasElement) {
    let run = store().run;
    let measured = canvas.clone();
    let measure = move || {
        let size_px =
            [measured.client_width(), measured.client_height()].map(|px| f64::from(px) / magnification(&measured));
        if cell_view.size_px.try_get_untracked().is_some_and(|old_size| old_size != size_px) {
            cell_view.size_px.set(size_px);
        }
    };
    measure();
    // A result's words can change the canvas's room, and the observer reports too late for a script that waits for it.
    let at_next_frame = measure.clone();
    Effect::new(move || {
        run.trace.track();
        request_animation_frame(at_next_frame.clone());
    });
    let on_resize = Closure::<dyn Fn()>::new(measure).into_js_value();
    if let Ok(observer) = ResizeObserver::new(on_resize.unchecked_ref()) {
        observer.observe(&canvas);
        let observer = SendWrapper::new(observer);
        on_cleanup(move || observer.disconnect());
    }
}

fn offer_for_export(canvas: HtmlCanvasElement, caption: Signal<Vec<String>>) {
    let mut pictures = store().pictures.write_value();
    pictures.retain(|(other, _)| other.is_connected());
    pictures.push((canvas, caption));
}

#[component]
pub fn ZoomButtons(cell_view: CellView) -> impl IntoView {
    view! {
        <div class="zoom">
            <Button class="quiet" label="Zoom out" on_press=move || cell_view.zoom(0.5)>"−"</Button>
            <Button class="quiet" label="Zoom in" on_press=move || cell_view.zoom(2.0)>"+"</Button>
            <Show when=move || cell_view.is_zoomed_in()>
                <Button class="quiet" on_press=move || cell_view.fit()>"Fit"</Button>
            </Show>
        </div>
    }
}
