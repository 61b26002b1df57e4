//! The hooks in `js/boot.js`.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

/// `page` is the name of a file in `docs/`.
pub fn manual_address(page: &str) -> String {
    format!("manual.html#{page}")
}

#[wasm_bindgen(js_namespace = ndrangeLabBoot)]
extern "C" {
    pub fn fail(message: &str);
    pub fn started(run: JsValue, current: JsValue, read: JsValue, time: JsValue, grade: JsValue);
    #[wasm_bindgen(js_name = loadContent)]
    pub fn load_content() -> Promise;
    #[wasm_bindgen(js_name = loadEditor)]
    pub fn load_editor() -> Promise;
    /// It resolves once the whole site is kept for use without a network.
    #[wasm_bindgen(js_name = keptOffline)]
    pub fn kept_offline() -> Promise;
    /// It resolves to whether the browser promises not to clear the site's storage.
    #[wasm_bindgen(js_name = keepStorage)]
    pub fn keep_storage() -> Promise;
    #[wasm_bindgen(js_name = wasReloaded)]
    pub fn was_reloaded() -> bool;
    #[wasm_bindgen(js_name = addressOf)]
    pub fn address_of(file: &str) -> String;
    #[wasm_bindgen(js_name = filesOfEvent)]
    pub fn files_of_event(event: &web_sys::Event) -> Promise;
    #[wasm_bindgen(js_name = showPage)]
    pub fn show_page();
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();
    #[wasm_bindgen(js_name = jsonOfArguments, catch)]
    pub fn json_of_arguments(value: &JsValue) -> Result<String, JsValue>;
    #[wasm_bindgen(js_name = addBuffer)]
    pub fn add_buffer(buffers: &JsValue, name: &str, scalar: &str, bytes: &js_sys::Uint8Array);
}
