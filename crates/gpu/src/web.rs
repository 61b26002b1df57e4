//! The calls of the browser's WebGPU that wgpu does not pass on.

use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use ndrange_values::Bytes;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// `GPUShaderStage.COMPUTE`.
const COMPUTE_STAGE: u32 = 4;

#[wasm_bindgen]
extern "C" {
    type Device;
    #[wasm_bindgen(method, js_name = createShaderModule)]
    fn create_shader_module(device: &Device, descriptor: JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createBindGroupLayout)]
    fn create_bind_group_layout(device: &Device, descriptor: JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createPipelineLayout)]
    fn create_pipeline_layout(device: &Device, descriptor: JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn create_compute_pipeline_async(device: &Device, descriptor: JsValue) -> Promise;

    type Queue;
    #[wasm_bindgen(method, js_name = writeBuffer)]
    fn write_buffer(queue: &Queue, buffer: &JsValue, offset: u32, data: &Uint8Array);
}

fn object<const COUNT: usize>(fields: [(&str, JsValue); COUNT]) -> JsValue {
    let object = Object::new();
    for (name, value) in fields {
        let _ = Reflect::set(&object, &name.into(), &value);
    }
    object.into()
}

/// It must equal what `Gpu::layout` asks wgpu for.
fn layout_entry(binding: u32, kind: &wgpu::BufferBindingType) -> JsValue {
    let name = match kind {
        wgpu::BufferBindingType::Uniform => "uniform",
        wgpu::BufferBindingType::Storage { read_only: true } => "read-only-storage",
        wgpu::BufferBindingType::Storage { read_only: false } => "storage",
    };
    let has_dynamic_offset = *kind == wgpu::BufferBindingType::Uniform;
    let buffer = object([("type", name.into()), ("hasDynamicOffset", has_dynamic_offset.into())]);
    object([("binding", binding.into()), ("visibility", COMPUTE_STAGE.into()), ("buffer", buffer)])
}

/// Starts to compile a pipeline in the background.
///
/// wgpu has no such call, and cannot adopt the result. But while the result is held, the browser answers wgpu's
/// request for an equal pipeline from its cache. A faulty shader is left for that request to report.
pub fn compile(
    device: &wgpu::Device,
    buffers: &[wgpu::BufferBindingType],
    wgsl: &str,
) -> impl Future<Output = Option<JsValue>> + use<> {
    let compiling = device.as_webgpu().map(|device| {
        let device: &Device = device.unchecked_ref();
        let entries = Array::from_iter((0..).zip(buffers).map(|(binding, kind)| layout_entry(binding, kind)));
        let group = device.create_bind_group_layout(object([("entries", entries.into())]));
        let layout = device.create_pipeline_layout(object([("bindGroupLayouts", Array::of1(&group).into())]));
        let stage = object([("module", device.create_shader_module(object([("code", wgsl.into())])))]);
        JsFuture::from(device.create_compute_pipeline_async(object([("layout", layout), ("compute", stage)])))
    });
    async { compiling?.await.ok() }
}

/// wgpu's own call takes bytes that lie in the wasm's memory, which would cost a copy.
pub fn write_buffer(queue: &wgpu::Queue, buffer: &wgpu::Buffer, bytes: &Bytes) {
    if let Some(queue) = queue.as_webgpu()
        && let Some(buffer) = buffer.as_webgpu()
    {
        queue.unchecked_ref::<Queue>().write_buffer(buffer, 0, bytes.array());
    }
}
