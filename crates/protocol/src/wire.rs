//! A message as `postMessage` takes it: `{ Run: [...] }`, with its buffers and then the rest as postcard's bytes.
//! The name is for a browser's debugger, the tests and the benchmarks.
//!
//! Postcard writes no names and no types. So a type in a message must write all of its fields, and hold no JSON value.

use js_sys::{Array, Object, Reflect, Set, Uint8Array};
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
    let named = Object::new();
    let _ = Reflect::set(&named, &message.kind().into(), &arrays);
    Ok((named.into(), Array::from(&buffers)))
}

pub fn from_js<T: Message>(value: JsValue) -> Result<T, Error> {
    let arrays = Array::from(&Object::values(&value.into()).get(0));
    let body = Uint8Array::from(arrays.pop()).to_vec();
    with_attachments(&arrays, || postcard::from_bytes(&body))
}
