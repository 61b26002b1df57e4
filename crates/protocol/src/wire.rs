//! A message as `postMessage` takes it: a list of its buffers, and then the rest of it as postcard's bytes.
//!
//! Postcard writes no names and no types. So a type in a message must write all of its fields, and hold no JSON value.

use js_sys::{Array, Set, Uint8Array};
use ndrange_values::with_attachments;
use postcard::Error;
use wasm_bindgen::JsValue;

use crate::message::Message;

/// Gives the message, and the list of buffers to move with it.
pub fn to_js(message: &impl Message) -> Result<(JsValue, Array), Error> {
    let arrays = Array::new();
    let body = Uint8Array::from(&with_attachments(&arrays, || postcard::to_allocvec(message))?[..]);
    arrays.push(&body);
    // Several views may share one buffer, which must be listed only once.
    let buffers = Set::new(&JsValue::UNDEFINED);
    buffers.add(&body.buffer());
    for bytes in message.buffers() {
        buffers.add(&bytes.array().buffer());
    }
    Ok((arrays.into(), Array::from(&buffers)))
}

pub fn from_js<T: Message>(value: JsValue) -> Result<T, Error> {
    let arrays = Array::from(&value);
    let body = Uint8Array::from(arrays.pop()).to_vec();
    with_attachments(&arrays, || postcard::from_bytes(&body))
}
