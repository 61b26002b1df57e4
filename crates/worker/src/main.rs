//! Hosts the engine in a web worker, away from the page. `js/worker-loader.js` starts it.
//!
//! This crate is optimised for speed, since its level is that of the link-time optimisation of the whole program. Generic
//! code takes the level of the crate that uses it, so all that can be small lies in `ndrange_serving`.

/// The compiler allocates a great deal, and this is faster than the default.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    #[cfg(target_arch = "wasm32")]
    ndrange_serving::start();
}
