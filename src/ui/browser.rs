//! Waiting on the browser and on signals, and the hooks in `public/boot.js`.

use std::pin::pin;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{Either, select};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = ndrangeLabBoot)]
extern "C" {
    pub fn fail(message: &str);
    pub fn started(run: JsValue, current: JsValue, bridge: JsValue);
    #[wasm_bindgen(js_name = loadContent)]
    pub fn load_content() -> js_sys::Promise;
    #[wasm_bindgen(js_name = loadWorkbench)]
    fn load_workbench() -> js_sys::Promise;
    #[wasm_bindgen(js_name = addressOf)]
    pub fn address_of(file: &str) -> String;
    #[wasm_bindgen(js_name = showPage)]
    pub fn show_page();
    #[wasm_bindgen(js_name = openTool)]
    pub fn open_tool(name: &str);
    #[wasm_bindgen(js_name = setMode)]
    pub fn set_mode(mode: &str);
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();
}

/// Resolves once `condition`, which reads signals, holds.
pub async fn until(condition: impl Fn() -> bool + Send + Sync + 'static) {
    let holds = ArcMemo::new(move |_| condition());
    // It may stop holding again before this task is woken.
    while !holds.get_untracked() {
        let (sender, receiver) = oneshot::channel();
        let (mut sender, holds) = (Some(sender), holds.clone());
        let _watcher = RenderEffect::new(move |_| {
            if holds.get()
                && let Some(sender) = sender.take()
            {
                let _ = sender.send(());
            }
        });
        let _ = receiver.await;
    }
}

/// Resolves at the next frame. A page that is out of sight gets none, and does not wait long.
pub async fn next_frame() {
    leptos::task::tick().await;
    if document().hidden() {
        return;
    }
    let frame = js_sys::Promise::new(&mut |resolve, _| {
        let _ = window().request_animation_frame(&resolve);
        let _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, 250);
    });
    let _ = wasm_bindgen_futures::JsFuture::from(frame).await;
}

pub fn after(milliseconds: u64, action: impl FnOnce() + 'static) {
    set_timeout(action, Duration::from_millis(milliseconds));
}

pub async fn sleep(milliseconds: u64) {
    let (sender, receiver) = oneshot::channel();
    after(milliseconds, move || sender.send(()).unwrap_or_default());
    let _ = receiver.await;
}

/// What `work` gives, unless `interruption` comes first. The work is then dropped.
pub async fn unless<T>(interruption: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(interruption)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

pub const WORKBENCH_NOT_LOADED: &str = "The kernel workbench did not load. Check the connection, then reload.";

pub async fn workbench_has_loaded() -> bool {
    wasm_bindgen_futures::JsFuture::from(load_workbench()).await.is_ok()
}

/// How much larger than usual the grid's lettering is, as when presenting. The grid counts in pixels of that size.
pub fn magnification(canvas: &web_sys::Element) -> f64 {
    let style = window().get_computed_style(canvas).ok().flatten();
    style
        .and_then(|style| style.get_property_value("--grid-percent").ok()?.trim().parse::<f64>().ok())
        .map_or(1.0, |percent| percent / 100.0)
}

/// Whether the clipboard took the text. Plain HTTP has no clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}
