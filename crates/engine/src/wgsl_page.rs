//! A WGSL experiment as an HTML page, which hands the shader to the browser as it is and prints its buffers.

use base64::Engine as _;
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_lab_core::protocol::{Parameter, Request};
use ndrange_text::joined;
use ndrange_trace::{Argument, Scalar};
use serde_json::json;

use crate::build::Build;
use crate::host_program::filled_in;
use crate::preparation::prepare;

const TEMPLATE: &str = include_str!("host.html.in");
const MOST_BYTES: usize = 32 << 20;

pub fn wgsl_page(request: &Request, build: &Build) -> Result<String, String> {
    let (report, ready) = prepare(request, build);
    let ready = ready.ok_or_else(|| report.verdict.reasons())?;
    let interface = ready.program.interface.as_ref().expect("WGSL has an interface");
    let entry_point = &*ready.program.functions[ready.kernel].name;
    if report.arguments.iter().filter_map(Argument::buffer).map(|bytes| bytes.len()).sum::<usize>() > MOST_BYTES {
        return Err("The buffers are too large for an exported page, which holds up to 32 MiB.".into());
    }
    // Entry points may use one binding for different variables.
    let is_bound = |resource: &Resource| {
        let is_alone = interface.resources.iter().filter(|other| other.slot == resource.slot).count() == 1;
        resource.kind != ResourceKind::NotTaken && (is_alone || resource.users.iter().any(|user| user == entry_point))
    };
    let all = interface.resources.iter().zip(&report.parameters).zip(&report.arguments);
    let resources = all
        .filter(|((resource, _), _)| is_bound(resource))
        .map(|((resource, parameter), argument)| entry(resource, parameter, argument));
    let constants =
        serde_json::Map::from_iter(interface.overrides.iter().map(|(key, value)| (key.clone(), json!(value))));
    let parts = [
        interface.source.replace('&', "&amp;").replace('<', "&lt;"),
        joined(resources, ",\n    "),
        format!("entryPoint: {}, constants: {}", json!(entry_point), json!(constants)),
        joined(ready.job.range.plan.groups(), ", "),
    ];
    Ok(filled_in(TEMPLATE, &parts))
}

/// Names are WGSL's identifiers, so none can end the script.
fn entry(resource: &Resource, parameter: &Parameter, argument: &Argument) -> String {
    let bytes = match argument {
        Argument::Buffer(bytes) => bytes.to_vec(),
        Argument::Value(bytes) => bytes.clone(),
        Argument::Local(_) => Vec::new(),
    };
    let data = if bytes.iter().all(|&byte| byte == 0) {
        String::new()
    } else {
        base64::engine::general_purpose::STANDARD.encode(&bytes)
    };
    let ty = match resource.kind {
        ResourceKind::Uniform => "uniform",
        ResourceKind::Storage => "storage",
        _ => "read-only-storage",
    };
    let numbers = match parameter.shown_as() {
        Scalar::Float => "Float32Array",
        Scalar::Int => "Int32Array",
        Scalar::UInt => "Uint32Array",
        _ => "Uint8Array",
    };
    let ([group, binding], name, size) = (resource.slot, json!(parameter.name), bytes.len().next_multiple_of(4));
    format!(
        r#"{{ name: {name}, group: {group}, binding: {binding}, type: "{ty}", Numbers: {numbers}, size: {size}, base64: "{data}" }}"#
    )
}
