//! A WGSL experiment as an HTML page, which hands the shader to the browser as it is and prints its buffers.

use base64::Engine as _;
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_experiment::{Parameter, ParameterKind};
use ndrange_text::joined;
use ndrange_values::{Argument, Sampler, Scalar};
use serde_json::{Map, Value, json};

use crate::host_code::filled_in;
use crate::sequence::{Schedule, Stage};

const TEMPLATE: &str = include_str!("host.html.in");
const MOST_BYTES: u64 = 32 << 20;

/// No name can end the script.
fn script(value: impl Into<Value>) -> String {
    value.into().to_string().replace('<', "\\u003c")
}

pub fn wgsl_page(schedule: &Schedule) -> Result<String, String> {
    let interface = schedule.stages[0].program().interface.as_ref().expect("WGSL has an interface");
    let shared = &schedule.buffers.all;
    if shared.iter().map(|own| own.bytes()).fold(0, u64::saturating_add) > MOST_BYTES {
        return Err("The buffers are too large for an exported page, which holds up to 32 MiB.".into());
    }
    let contents = schedule.buffers.first_contents().map_err(|refusal| refusal.problem.message)?;
    let mut memory =
        Vec::from_iter(shared.iter().zip(&contents).map(|(own, first)| entry(&own.name, &own.parameter, first)));
    let launches =
        Vec::from_iter(schedule.stages.iter().map(|stage| launch(schedule, stage, &interface.resources, &mut memory)));
    let constants = Map::from_iter(interface.overrides.iter().map(|(key, value)| (key.clone(), json!(value))));
    let parts = [
        interface.source.replace('&', "&amp;").replace('<', "&lt;"),
        joined(memory.into_iter().map(script), ",\n    "),
        joined(launches.into_iter().map(script), ",\n    "),
        script(Vec::from_iter(
            schedule
                .turns
                .chunks(schedule.launch_count())
                .map(|round| Vec::from_iter(round.iter().map(|turn| turn.stage))),
        )),
        script(json!(schedule.swaps)),
        script(constants),
    ];
    Ok(filled_in(TEMPLATE, &parts))
}

/// Adds to `memory` what only this stage has.
fn launch(schedule: &Schedule, stage: &Stage, resources: &[Resource], memory: &mut Vec<Value>) -> Value {
    let entry_point = &*stage.function().name;
    let mut bindings = Vec::new();
    for (place, (resource, parameter)) in resources.iter().zip(&stage.parameters).enumerate() {
        // Entry points may use one binding for different variables.
        let is_alone = resources.iter().filter(|other| other.slot == resource.slot).count() == 1;
        if resource.kind == ResourceKind::NotTaken
            || !(is_alone || resource.users.iter().any(|user| user == entry_point))
        {
            continue;
        }
        let number = schedule.named[stage.launch][place].unwrap_or_else(|| {
            memory.push(entry(&parameter.name, parameter, &stage.arguments[place]));
            memory.len() - 1
        });
        let mut binding = json!({ "group": resource.slot[0], "binding": resource.slot[1], "memory": number, "layout": layout(resource, parameter) });
        if let Some(slot) = stage.round_values.iter().position(|&own| own == place) {
            binding["bitsByRound"] = schedule.turns_of(stage.launch).map(|turn| turn.values[slot]).collect();
        }
        bindings.push(binding);
    }
    json!({ "entryPoint": entry_point, "workgroups": stage.job.range.plan.groups(), "bindings": bindings })
}

fn layout(resource: &Resource, parameter: &Parameter) -> Value {
    match (resource.kind, parameter.image.and_then(|image| Some((image.format?, image.reads, image.writes)))) {
        (_, Some((format, reads, writes))) => {
            let access = if !writes {
                "read-only"
            } else if reads {
                "read-write"
            } else {
                "write-only"
            };
            json!({ "storageTexture": { "access": access, "format": format.to_string() } })
        }
        (ResourceKind::Texture, _) if parameter.texel() == Scalar::Int => {
            json!({ "texture": { "sampleType": "sint" } })
        }
        (ResourceKind::Texture, _) => json!({ "texture": { "sampleType": parameter.texel().name() } }),
        (ResourceKind::Sampler, _) => json!({ "sampler": {} }),
        (ResourceKind::Uniform, _) => json!({ "buffer": { "type": "uniform" } }),
        (ResourceKind::Storage, _) => json!({ "buffer": { "type": "storage" } }),
        _ => json!({ "buffer": { "type": "read-only-storage" } }),
    }
}

fn entry(name: &str, parameter: &Parameter, argument: &Argument) -> Value {
    let bytes = match argument {
        Argument::Buffer(bytes) | Argument::Image(bytes, _) => bytes.to_vec(),
        Argument::Value(bytes) => bytes.clone(),
        Argument::Local(_) => Vec::new(),
    };
    if parameter.kind == ParameterKind::Sampler {
        let [_, addressing, filter] = Sampler(Scalar::UInt.values_in(&bytes).sum::<u64>() as u32).places();
        let mode = ["clamp-to-edge", "repeat", "mirror-repeat"][addressing.saturating_sub(2)];
        let filter = ["nearest", "linear"][filter];
        return json!({ "name": name, "sampler": { "addressModeU": mode, "addressModeV": mode, "magFilter": filter, "minFilter": filter } });
    }
    let base64 = if bytes.iter().all(|&byte| byte == 0) {
        String::new()
    } else {
        base64::engine::general_purpose::STANDARD.encode(&bytes)
    };
    let numbers = match argument.image().map_or(parameter.shown_as(), |shape| shape.format.scalar) {
        Scalar::Float => "Float32Array".into(),
        scalar => format!("{}{}Array", if scalar.is_signed() { "Int" } else { "Uint" }, 8 * scalar.size()),
    };
    let texture = argument.image().map(|shape| json!({ "size": shape.size, "format": shape.format.to_string() }));
    let size = bytes.len().next_multiple_of(if texture.is_some() { 1 } else { 4 });
    json!({ "name": name, "numbers": numbers, "size": size, "texture": texture, "base64": base64 })
}
