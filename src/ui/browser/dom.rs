//! The few things that a view cannot say: focus, the clipboard, and listeners outside it.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

/// An element that is scrolled into view keeps this far from the edge.
const REVEAL_MARGIN_PX: f64 = 8.0;

/// Listens on the window for as long as the present view lives.
pub fn listen(kind: &str, listener: impl Fn(Event) + 'static) {
    // This part is not generic, so that the wasm holds it once.
    fn until_cleanup(kind: &str, listener: Box<dyn Fn(Event)>) {
        let handle = window_event_listener_untyped(kind, listener);
        on_cleanup(move || handle.remove());
    }
    until_cleanup(kind, Box::new(listener));
}

/// Whether the event came from within an element that `selector` matches.
pub fn comes_from(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

pub fn focus_first(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        focus(&element);
    }
}

pub fn focus(element: &Element) {
    let _ = element.unchecked_ref::<HtmlElement>().focus();
}

/// If pressing a control makes it vanish, the keyboard goes on from its section, or else from the new screen's heading.
pub fn keep_focus_near(control: &Element) {
    let section = control.closest("section, .sheet").ok().flatten();
    request_animation_frame(move || {
        let is_lost = document().active_element().is_none_or(|active| active.tag_name() == "BODY");
        let heading = || document().query_selector("main h2").ok()?.or(document().query_selector("main").ok()?);
        if is_lost && let Some(fallback) = section.filter(|section| section.is_connected()).or_else(heading) {
            let _ = fallback.set_attribute("tabindex", "-1");
            focus(&fallback);
        }
    });
}

/// Waits for a dialog to be gone. On a slow machine the visitor may be typing elsewhere by then, and is left there.
pub fn give_focus_back(opener: Element) {
    request_animation_frame(move || {
        let is_nowhere = |active: Element| matches!(active.matches("body, [tabindex='-1']"), Ok(true));
        if document().active_element().is_none_or(is_nowhere) {
            focus(&opener);
        }
    });
}

/// Whether the clipboard took the text. Plain HTTP has no clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn pasted_text(event: &web_sys::ClipboardEvent) -> String {
    event.clipboard_data().and_then(|data| data.get_data("text").ok()).unwrap_or_default()
}

pub fn style_of(element: &Element, property: &str) -> String {
    let style = window().get_computed_style(element).ok().flatten();
    style.and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
}

/// The page's address, without the link after `#`.
pub fn page_address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}

/// Scrolls just far enough to show all of an element, above any bar that sticks to the foot of its scrollers.
///
/// Both are selectors. A course page around a frame stays where it is.
pub fn reveal(element: &Element, scrollers: &str, bar: Option<&str>) {
    let bar = bar.and_then(|bar| document().query_selector(bar).ok()?);
    let mut inner = element.clone();
    while let Some(scroller) = inner.parent_element().and_then(|parent| parent.closest(scrollers).ok()?) {
        let bottom = element.get_bounding_client_rect().bottom();
        let mut limit = scroller.get_bounding_client_rect().bottom();
        if let Some(bar_box) = bar.as_ref().map(Element::get_bounding_client_rect) {
            limit = bar_box.top().min(limit - bar_box.height());
        }
        scroller.scroll_by_with_x_and_y(0.0, (bottom - limit + REVEAL_MARGIN_PX).max(0.0));
        inner = scroller;
    }
}

/// Waits for a new screen to be drawn, and then puts the part that `selector` matches at its top, with the focus.
pub fn scroll_to(selector: &'static str) {
    request_animation_frame(move || {
        if let Ok(Some(part)) = document().query_selector(selector) {
            let _ = part.set_attribute("tabindex", "-1");
            focus(&part);
            part.scroll_into_view();
        }
    });
}

pub fn scroll_to_top() {
    if let Ok(Some(main)) = document().query_selector("main") {
        main.set_scroll_top(0);
    }
}
