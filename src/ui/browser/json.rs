//! Data for the page's JavaScript and for scripts.

use js_sys::JSON;
use serde::Serialize;
use wasm_bindgen::JsValue;

/// As plain objects and arrays.
pub fn plain(value: &impl Serialize) -> JsValue {
    JSON::parse(&serde_json::to_string(value).unwrap_or_default()).unwrap_or_default()
}
