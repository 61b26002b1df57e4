//! Hosts the engine in a web worker, away from the page. `js/worker-loader.js` starts it.

#[cfg(target_arch = "wasm32")]
mod worker;

/// The compiler allocates a great deal, and this is faster than the default.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    #[cfg(target_arch = "wasm32")]
    worker::start();
}
