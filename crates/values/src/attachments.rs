//! The arrays that travel beside a message between threads. The message itself has only their places in the list.

use std::cell::RefCell;

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Deserializer, Serializer};

thread_local! {
    // serde hands no context down, so the list of the message in hand waits here.
    static ARRAYS: RefCell<Array> = RefCell::default();
}

/// `work` writes a message, which adds to `arrays`, or reads one, which takes from it.
pub fn with_attachments<T>(arrays: &Array, work: impl FnOnce() -> T) -> T {
    ARRAYS.set(arrays.clone());
    let result = work();
    ARRAYS.take();
    result
}

pub fn serialize<S: Serializer>(array: &Uint8Array, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(ARRAYS.with_borrow(|arrays| arrays.push(array)) - 1)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Uint8Array, D::Error> {
    let index = u32::deserialize(deserializer)?;
    Ok(ARRAYS.with_borrow(|arrays| arrays.get(index)).into())
}
