//! The WGSL front end as a program for the browser. `js/worker-loader.js` loads it for the first shader.

/// Gives the IR or the errors, as postcard's bytes.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn read(source: &str, options: &str) -> Vec<u8> {
    postcard::to_allocvec(&ndrange_wgsl::compile(source, options)).expect("every program can be serialized")
}

fn main() {}
