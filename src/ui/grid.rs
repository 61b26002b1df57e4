//! The grid: its toolbar and its canvas.

use leptos::html::Canvas;
use leptos::prelude::*;
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::grid::Colouring;
use ndrange_launch::read_sizes;
use ndrange_text::{joined, point};
use wasm_bindgen::prelude::*;

use super::canvas::Painter;
use super::gestures::Gestures;
use super::grid_view::GridView;
use super::lab::Lab;
use super::widgets::{block, button, segmented_setting, span, symbol_button};
use super::{legend, verdict};

pub fn grid(lab: Lab) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    let canvas_px = RwSignal::new([0.0; 2]);
    let colouring = Memo::new(move |_| lab.reading.read().colouring);
    let view = GridView::new(lab, canvas_px, colouring);
    canvas.on_load(move |canvas| {
        let measured = canvas.clone();
        let measure = move || {
            canvas_px.set(
                [measured.client_width(), measured.client_height()]
                    .map(|px| f64::from(px) / super::browser::magnification(&measured)),
            )
        };
        // The observer reports at the end of a frame, too late for a script that waits for that frame.
        let at_next_frame = measure.clone();
        Effect::new(move || {
            // A result's words can change the canvas's room.
            if lab.fresh.get() {
                request_animation_frame(at_next_frame.clone());
            }
        });
        measure();
        if let Ok(observer) =
            web_sys::ResizeObserver::new(Closure::<dyn Fn()>::new(measure).into_js_value().unchecked_ref())
        {
            observer.observe(&canvas);
        }
    });
    keep_painted(lab, view, canvas, canvas_px, colouring);
    // Whichever view moved the selection, the grid keeps it in sight.
    Effect::new(move || {
        if let Some(position) = lab.selected.get() {
            view.move_camera(|camera, layout, viewport| camera.revealing(layout, viewport, layout.place_of(position)));
        }
    });

    let gestures = Gestures::new(lab, view);
    view! {
        <div class="figure">
            {block("toolbar", vec![toolbar(lab, view)])}
            <div class="picture">
                <canvas
                    node_ref=canvas
                    tabindex="0"
                    role="application"
                    aria-label="Work-items. Arrow keys select, Shift and arrows pan, + and − zoom, F fits."
                    class:zoomed=move || view.is_zoomed_in()
                    on:pointerdown=move |event| gestures.press(&event)
                    on:pointermove=move |event| gestures.drag(&event)
                    on:pointerup=move |event| gestures.release(&event)
                    on:pointercancel=move |event| gestures.release(&event)
                    on:wheel=move |event| gestures.wheel(&event)
                    on:keydown=move |event| gestures.key(&event)
                />
                {verdict::problems(lab)}
            </div>
            {legend::legend(lab, view, colouring)}
        </div>
    }
    .into_any()
}

fn toolbar(lab: Lab, view: GridView) -> AnyView {
    let colourings = Colouring::ALL.map(|colouring| (colouring.key(), colouring.name())).into();
    let zoom = vec![
        symbol_button("−", "Zoom out (−)".into(), Box::new(move || view.zoom(0.5))),
        symbol_button("+", "Zoom in (+)".into(), Box::new(move || view.zoom(2.0))),
        button("", "Fit", move || view.fit()),
    ];
    let colour = segmented_setting(lab, Key::Colour, "Colour by", colourings);
    vec![span("faint", "Colour by"), colour, go_to_form(lab, view), block("row", zoom)].into_any()
}

fn keep_painted(
    lab: Lab,
    view: GridView,
    canvas: NodeRef<Canvas>,
    canvas_px: RwSignal<[f64; 2]>,
    colouring: Memo<Colouring>,
) {
    let theme = Trigger::new();
    window_event_listener_untyped("themechange", move |_| theme.notify());
    // A canvas does not redraw its lettering when a font arrives.
    let redraw = Closure::<dyn Fn()>::new(move || theme.notify()).into_js_value();
    let _ = document().fonts().add_event_listener_with_callback("loadingdone", redraw.unchecked_ref());
    // Counts changes to what the cells hold, as opposed to where the camera is.
    let layout = Memo::new(move |_| view.frame.get().map(|frame| frame.layout));
    let content = Memo::new(move |count: Option<&u32>| {
        lab.trace.track();
        theme.track();
        // A memo has to be read, or it counts as changed whenever one of its sources does.
        let _ = (colouring.get(), layout.get());
        count.map_or(0, |count| count + 1)
    });
    // One memo, for the reason given at `widgets::live`.
    let scene =
        Memo::new(move |_| (canvas_px.get(), content.get(), view.frame.get(), lab.selected.get(), lab.marked.get()));
    Effect::new(move |painter: Option<Option<Painter>>| {
        let (size_px, content, frame, selected, marked) = scene.get();
        let mut painter = painter.flatten().or_else(|| Painter::new(canvas.get_untracked()?))?;
        painter.begin(size_px, content);
        if let (Some(frame), Some(trace)) = (frame, &*lab.trace.read_untracked()) {
            painter.paint(trace, colouring.get_untracked(), &frame, selected, &marked);
        }
        Some(painter)
    });
}

fn go_to_form(lab: Lab, view: GridView) -> AnyView {
    let input = NodeRef::<leptos::html::Input>::new();
    let complaint = RwSignal::new(String::new());
    let find = move |typed: &str| {
        let trace = lab.trace.read_untracked();
        let range = &trace.as_ref().filter(|trace| trace.range.item_count() > 0).ok_or("There are no items.")?.range;
        let dim = range.dim();
        let id = read_sizes(typed, Some(dim as u64)).map_err(|error| error.to_string())?;
        if id.axes.len() != dim {
            return Err(format!("Type a global ID as {}.", joined(&ndrange_text::AXIS_NAMES[..dim], ", ")));
        }
        id.filled(0).and_then(|id| range.position_of_id(id)).ok_or_else(|| {
            let last = range.id_at(range.extent.map(|size| size - 1));
            format!("No such item: global IDs run from {} to {}.", point(&range.offset[..dim]), point(&last[..dim]))
        })
    };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        match find(&input.get_untracked().map(|input| input.value()).unwrap_or_default()) {
            Ok(position) => view.go_to(position),
            Err(cause) => complaint.set(cause),
        }
    };
    view! {
        <form class="go-to row" on:submit=submit on:focusout=move |_| complaint.set(String::new())>
            <input
                node_ref=input
                type="text"
                placeholder="Global ID"
                aria-label="Go to a global ID"
                autocomplete="off"
                on:input=move |_| complaint.set(String::new())
            />
            <button type="submit">"Go"</button>
            <p class="wrong" role="alert">{complaint}</p>
        </form>
    }
    .into_any()
}
