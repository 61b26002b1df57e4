//! The worker: compiles, simulates and grades away from the page. `public/worker-loader.js` starts it.
//!
//! Each function gives JSON, and then any bytes that go with it. `limits` holds the adapter's, or nothing.

/// Faster than the default. The page does without, since with it a picture's records leave a larger gap behind.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {}

#[cfg(target_arch = "wasm32")]
mod web {
    use js_sys::{Array, Function, Promise, Uint8Array};
    use ndrange_lab::experiment::Experiment;
    use ndrange_lab::gpu::AdapterLimits;
    use ndrange_lab::trace::{Argument, GpuProgram};
    use ndrange_lab_worker::workbench::{self, Host};
    use serde_json::{Value, json};
    use wasm_bindgen::prelude::*;
    use wasm_bindgen_futures::JsFuture;

    fn message<'a>(json: &Value, bytes: impl IntoIterator<Item = Option<&'a Vec<u8>>>) -> Array {
        let bytes =
            bytes.into_iter().map(|bytes| bytes.map_or(JsValue::NULL, |bytes| Uint8Array::from(&bytes[..]).into()));
        [serde_json::to_string(json).unwrap_or_default().into()].into_iter().chain(bytes).collect()
    }

    /// The bytes are each parameter's buffer before and after. `on_gpu` has the page run a program.
    #[wasm_bindgen]
    pub async fn run(link: String, limits: Vec<f64>, progress: Function, on_gpu: Function) -> Array {
        let adapter = AdapterLimits::from_numbers(&limits);
        let report = |done: u32| drop(progress.call1(&JsValue::NULL, &done.into()));
        let on_gpu = async |program: GpuProgram| {
            let pieces = Value::from_iter(
                program.pieces.iter().map(|piece| json!([piece.wgsl, piece.groups, piece.group_items])),
            );
            let writable = Value::from_iter(program.bindings.iter().map(|binding| binding.writable));
            let json = json!({ "pieces": pieces, "writable": writable, "mayBeSlow": program.may_be_slow });
            let request = message(&json, program.bindings.iter().map(|binding| Some(&binding.bytes)));
            drop(program);
            let running = on_gpu.call1(&JsValue::NULL, &request).unwrap_or_default();
            match JsFuture::from(Promise::resolve(&running)).await {
                Ok(bindings) => {
                    Ok(Array::from(&bindings).iter().map(|bytes| Uint8Array::from(bytes).to_vec()).collect())
                }
                Err(cause) => Err(cause.as_string().unwrap_or_default()),
            }
        };
        let host = Host { progress: &report, ..Host::new(adapter.as_ref()) };
        let answer = workbench::answer(&Experiment::from_link(&link), host, on_gpu).await;
        let buffers = answer.arguments.iter().zip(&answer.run.buffers).flat_map(|(before, after)| {
            [if let Argument::Buffer(bytes) = before { Some(bytes) } else { None }, after.as_ref()]
        });
        message(&answer.reply(), buffers)
    }

    /// The bytes are each region's counts of writes.
    #[wasm_bindgen]
    pub fn inspect(link: &str, limits: &[f64], focus: &str) -> Array {
        let (adapter, focus) = (AdapterLimits::from_numbers(limits), serde_json::from_str(focus).unwrap_or_default());
        let found = workbench::inspect(&Experiment::from_link(link), &Host::new(adapter.as_ref()), focus);
        message(&json!(found), found.iter().flat_map(|found| &found.regions).map(|region| Some(&region.writes)))
    }

    #[wasm_bindgen]
    pub fn paste(text: &str) -> Array {
        message(&json!(ndrange_lab_worker::paste::read(text)), [])
    }

    #[wasm_bindgen(js_name = hostProgram)]
    pub fn host_program(link: &str, limits: &[f64]) -> Array {
        message(
            &json!(workbench::host_program(&Experiment::from_link(link), AdapterLimits::from_numbers(limits).as_ref())),
            [],
        )
    }

    #[wasm_bindgen]
    pub fn exercises() -> Array {
        message(&ndrange_lab_worker::exercises::exercises().map(|exercise| exercise.reply()).collect(), [])
    }

    #[wasm_bindgen]
    pub fn grade(name: &str, source: &str) -> Array {
        let exercise = ndrange_lab_worker::exercises::exercises().find(|exercise| exercise.field("name") == name);
        message(&json!(exercise.map(|exercise| exercise.grade(source))), [])
    }
}
