//! A WGSL experiment as an HTML page, which hands the shader to the browser as it is and prints its buffers.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use ndrange_experiment::{Parameter, ParameterKind};
use ndrange_text::{inserted, joined};
use ndrange_values::{Argument, Sampler, Scalar};
use serde_json::{Map, Value, json};

use super::description::{BindingKind, HostProgram, LaunchForm};
use super::template::filled_in;

const TEMPLATE: &str = include_str!("host.html.in");
/// A page lists every byte of its buffers, so it is written only for buffers that are no larger than this in all.
pub const MAX_PAGE_BUFFER_BYTES: u64 = 32 << 20;

/// `overrides` are the values of the shader's `override` declarations.
pub fn wgsl_page(program: &HostProgram, overrides: &[(String, f64)]) -> String {
    let mut memory = Vec::new();
    for buffer in &program.buffers {
        memory.push(memory_entry(&buffer.name, &buffer.parameter, &buffer.contents));
    }
    let mut dispatches = Vec::new();
    for form in &program.forms {
        dispatches.push(dispatch(program, form, &mut memory));
    }
    let mut rounds = Vec::new();
    for round in 0..program.round_count() {
        rounds.push(program.launches.iter().map(|launch| launch.form_by_round[round]).collect());
    }
    let constants: Map<_, _> = inserted(overrides.iter().map(|(name, value)| (name.clone(), json!(value))));
    let parts = [
        program.source.replace('&', "&amp;").replace('<', "&lt;"),
        joined(memory.into_iter().map(in_script), ",\n    "),
        joined(dispatches.into_iter().map(in_script), ",\n    "),
        in_script(Value::Array(rounds)),
        in_script(json!(program.swaps)),
        in_script(Value::Object(constants)),
    ];
    filled_in(TEMPLATE, &parts)
}

/// JSON in which no name can end the `<script>` element.
fn in_script(value: Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// Adds to `memory` the arguments that only this form has.
fn dispatch(program: &HostProgram, form: &LaunchForm, memory: &mut Vec<Value>) -> Value {
    let launch = &program.launches[form.launch];
    let mut bindings = Vec::new();
    for (host_parameter, argument) in launch.parameters.iter().zip(&form.arguments) {
        let Some(binding) = host_parameter.binding else { continue };
        let parameter = &host_parameter.parameter;
        let memory_index = host_parameter.buffer.unwrap_or(memory.len());
        if host_parameter.buffer.is_none() {
            memory.push(memory_entry(&parameter.name, parameter, argument));
        }
        let layout = layout(binding.kind, parameter);
        let mut entry =
            json!({ "group": binding.group, "binding": binding.number, "memory": memory_index, "layout": layout });
        if let Some(bits_by_round) = &host_parameter.bits_by_round {
            entry["bitsByRound"] = bits_by_round.iter().copied().collect();
        }
        bindings.push(entry);
    }
    json!({ "entryPoint": launch.kernel, "workgroups": form.plan.groups(), "bindings": bindings })
}

/// As a `GPUBindGroupLayoutEntry` has it.
fn layout(kind: BindingKind, parameter: &Parameter) -> Value {
    // Only a storage texture declares its format.
    if let Some(image) = parameter.image
        && let Some(format) = image.format
    {
        let access = match (image.reads, image.writes) {
            (_, false) => "read-only",
            (true, true) => "read-write",
            (false, true) => "write-only",
        };
        return json!({ "storageTexture": { "access": access, "format": format.to_string() } });
    }
    match kind {
        BindingKind::Texture => {
            let sample_type = if parameter.texel() == Scalar::Int { "sint" } else { parameter.texel().name() };
            json!({ "texture": { "sampleType": sample_type } })
        }
        BindingKind::Sampler => json!({ "sampler": {} }),
        BindingKind::Uniform => json!({ "buffer": { "type": "uniform" } }),
        BindingKind::Storage => json!({ "buffer": { "type": "storage" } }),
        BindingKind::ReadOnlyStorage => json!({ "buffer": { "type": "read-only-storage" } }),
    }
}

/// A buffer, a texture or a sampler, as the page's script creates it.
fn memory_entry(name: &str, parameter: &Parameter, argument: &Argument) -> Value {
    let bytes = match argument {
        Argument::Buffer(bytes) | Argument::Image(bytes, _) => bytes.to_vec(),
        Argument::Value(bytes) => bytes.clone(),
        Argument::Local(_) => Vec::new(),
    };
    if parameter.kind == ParameterKind::Sampler {
        return json!({ "name": name, "sampler": sampler_descriptor(&bytes) });
    }
    // WebGPU's memory starts as zeros.
    let base64 = if bytes.iter().all(|&byte| byte == 0) { String::new() } else { BASE64.encode(&bytes) };
    let image = argument.image();
    let numbers = typed_array(image.map_or(parameter.shown_as(), |shape| shape.format.scalar));
    let texture = image.map(|shape| json!({ "size": shape.size, "format": shape.format.to_string() }));
    // A buffer is a whole number of 32-bit words.
    let size = if image.is_some() { bytes.len() } else { bytes.len().next_multiple_of(4) };
    json!({ "name": name, "numbers": numbers, "size": size, "texture": texture, "base64": base64 })
}

fn sampler_descriptor(bytes: &[u8]) -> Value {
    let sampler = Sampler(Scalar::UInt.values_in(bytes).next().unwrap_or(0) as u32);
    let mode = match sampler.addressing() {
        Sampler::REPEAT => "repeat",
        Sampler::MIRRORED_REPEAT => "mirror-repeat",
        _ => "clamp-to-edge",
    };
    let filter = if sampler.has(Sampler::LINEAR) { "linear" } else { "nearest" };
    json!({ "addressModeU": mode, "addressModeV": mode, "magFilter": filter, "minFilter": filter })
}

/// The class of JavaScript that holds such numbers.
fn typed_array(scalar: Scalar) -> String {
    let bits = 8 * scalar.size();
    match scalar {
        Scalar::Float => "Float32Array".into(),
        _ if scalar.is_signed() => format!("Int{bits}Array"),
        _ => format!("Uint{bits}Array"),
    }
}
