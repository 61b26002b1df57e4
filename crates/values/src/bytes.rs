//! A buffer's contents, which go from the engine to the GPU and to the page without being copied.
//!
//! In a browser they lie outside the wasm's memory, because only a whole `ArrayBuffer` can move between threads.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Small enough to stay in the processor's cache, and a multiple of every scalar's size.
pub(crate) const CHUNK_BYTES: usize = 1 << 16;

/// The bytes never change, so a clone or a slice shares its memory.
#[derive(Clone, Deserialize, Serialize)]
pub struct Bytes {
    #[cfg(not(target_arch = "wasm32"))]
    memory: bytes::Bytes,
    #[cfg(target_arch = "wasm32")]
    #[serde(with = "crate::attachments")]
    memory: js_sys::Uint8Array,
    was_made_as_zeros: bool,
}

impl Bytes {
    /// If so, a GPU's new buffer holds the same, and nothing needs uploading.
    pub fn was_made_as_zeros(&self) -> bool {
        self.was_made_as_zeros
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.memory.to_vec()
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Bytes {
    pub fn zeros(length: usize) -> Self {
        Self { memory: vec![0; length].into(), was_made_as_zeros: true }
    }

    /// `fill` is given each chunk in turn, with its offset.
    pub fn generated(length: usize, mut fill: impl FnMut(usize, &mut [u8])) -> Self {
        let mut memory = vec![0; length];
        for (number, chunk) in memory.chunks_mut(CHUNK_BYTES).enumerate() {
            fill(number * CHUNK_BYTES, chunk);
        }
        memory.into()
    }

    pub fn len(&self) -> usize {
        self.memory.len()
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { memory: self.memory.slice(range), ..*self }
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        std::ptr::eq(&self.memory[..], &other.memory[..])
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory
    }
}

#[cfg(target_arch = "wasm32")]
impl Bytes {
    pub fn zeros(length: usize) -> Self {
        Self { memory: js_sys::Uint8Array::new_with_length(length as u32), was_made_as_zeros: true }
    }

    /// `fill` is given each chunk in turn, with its offset.
    pub fn generated(length: usize, mut fill: impl FnMut(usize, &mut [u8])) -> Self {
        let memory = js_sys::Uint8Array::new_with_length(length as u32);
        let mut chunk = Vec::new();
        for start in (0..length).step_by(CHUNK_BYTES) {
            chunk.resize(CHUNK_BYTES.min(length - start), 0);
            fill(start, &mut chunk);
            memory.subarray(start as u32, (start + chunk.len()) as u32).copy_from(&chunk);
        }
        Self::from_array(memory)
    }

    pub fn len(&self) -> usize {
        self.memory.length() as usize
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { memory: self.memory.subarray(range.start as u32, range.end as u32), ..*self }
    }

    pub fn is_clone_of(&self, other: &Self) -> bool {
        js_sys::Object::is(&self.memory, &other.memory)
    }

    pub fn from_array(memory: js_sys::Uint8Array) -> Self {
        Self { memory, was_made_as_zeros: false }
    }

    pub fn array(&self) -> &js_sys::Uint8Array {
        &self.memory
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        #[cfg(target_arch = "wasm32")]
        let bytes = &bytes[..];
        Self { memory: bytes.into(), was_made_as_zeros: false }
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        self.to_vec() == other.to_vec()
    }
}

impl Eq for Bytes {}

impl fmt::Debug for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_vec().fmt(formatter)
    }
}
