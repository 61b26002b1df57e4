//! A message as `postMessage` takes it.

use js_sys::{Array, Set};
use serde_wasm_bindgen::{Error, Serializer};
use wasm_bindgen::JsValue;

use crate::message::Message;

/// Gives the message, and the list of buffers to move with it.
pub fn to_js(message: &impl Message) -> Result<(JsValue, Array), Error> {
    // A size may be any 64-bit number, which JavaScript's own numbers cannot hold.
    let value = message.serialize(&Serializer::new().serialize_large_number_types_as_bigints(true))?;
    // Several views may share one buffer, which must be listed only once.
    let buffers = Set::new(&JsValue::UNDEFINED);
    for bytes in message.buffers() {
        buffers.add(&bytes.array().buffer());
    }
    Ok((value, Array::from(&buffers)))
}

pub fn from_js<T: Message>(value: JsValue) -> Result<T, Error> {
    serde_wasm_bindgen::from_value(value)
}
