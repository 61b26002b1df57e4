//! WGSL's resource variables as parameters, and the arguments that only they take.

use ndrange_compiler::interface::Resource;
use ndrange_experiment::{Filling, Parameter, ParameterKind, Spec, numbers_of};
use ndrange_text::{counted, joined, quoted};
use ndrange_values::{Argument, ResourceShape, Scalar};
use serde_json::Value;

use crate::numbers::number;

pub fn described(plain: Parameter, resource: &Resource) -> Parameter {
    let (scalar, lanes) = if resource.is_struct { (Scalar::UChar, 1) } else { (plain.scalar, plain.lanes) };
    let declared = resource.declared.clone();
    let is_struct = resource.is_struct;
    Parameter { declared, scalar, lanes, is_struct, resource: Some(resource.shape.clone()), ..plain }
}

/// Every resource is a buffer to WebGPU, so a uniform number takes `data`, and a buffer takes a `value`.
pub fn in_plain_form(parameter: &Parameter, shape: &ResourceShape, spec: &Spec) -> Spec {
    match (parameter.kind, spec.without_members()) {
        (ParameterKind::Value, Spec::Data(numbers)) => Spec::Value(numbers.clone().into()),
        (ParameterKind::Value, Spec::Bytes(bytes)) if bytes.len() >= 4 * usize::from(parameter.lanes) => {
            let mut bytes = bytes.clone();
            bytes.resize(parameter.element_bytes as usize, 0);
            Spec::Bytes(bytes)
        }
        (ParameterKind::Buffer, Spec::Value(_) | Spec::Filled(Filling { length: None, .. }))
            if spec.value().is_some() =>
        {
            Spec::zeros((shape.fixed_bytes / parameter.scalar.size()).into())
        }
        _ => spec.clone(),
    }
}

/// The dotted name of every member that `value` gives.
fn names_in(value: &Value) -> Vec<String> {
    let Value::Object(members) = value else { return vec![String::new()] };
    let dotted = |name: &str, inner: String| if inner.is_empty() { name.into() } else { format!("{name}.{inner}") };
    members.iter().flat_map(|(name, value)| names_in(value).into_iter().map(move |inner| dotted(name, inner))).collect()
}

/// Writes the members that `value` names over a buffer. The others stay as they are.
pub fn with_members(argument: Argument, shape: &ResourceShape, spec: &Spec) -> Result<Argument, String> {
    let (Argument::Buffer(buffer), Some(value)) = (&argument, spec.value()) else { return Ok(argument) };
    let mut bytes = buffer.to_vec();
    for name in names_in(value) {
        let member = match &shape.members[..] {
            [] => return Err("holds an array of structs, so it needs bytes".into()),
            [only] if name.is_empty() => only,
            all => all.iter().find(|member| member.name == name).ok_or_else(|| {
                format!("has the members {}, and not {}", joined(all.iter().map(|own| &own.name), ", "), quoted(&name))
            })?,
        };
        let numbers = numbers_of(value, &name);
        if let Some(count) = member.numbers().filter(|&count| count != numbers.len()) {
            let place = if name.is_empty() { String::new() } else { format!(" for {}", quoted(&name)) };
            return Err(format!("needs {}{place}", counted(count as u64, "number")));
        }
        let end = member.offset as usize + numbers.len().div_ceil(member.lanes.into()) * member.stride as usize;
        bytes.resize(bytes.len().max(if member.count.is_none() { end } else { shape.fixed_bytes as usize }), 0);
        for (place, given) in numbers.iter().enumerate() {
            let bits = number(member.scalar, given)? as u32;
            bytes[member.offset_of(place)..][..4].copy_from_slice(&bits.to_le_bytes());
        }
    }
    Ok(Argument::Buffer(bytes.into()))
}
