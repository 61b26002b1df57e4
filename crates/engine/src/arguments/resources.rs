//! The arguments that only WGSL's resource variables take.

use ndrange_experiment::{Filling, Parameter, ParameterKind, Spec, numbers_of};
use ndrange_values::{Argument, ResourceShape, StructMember};
use serde_json::Value;

use super::error::ArgumentError;
use crate::numbers::number;

/// Every number in a resource has 32 bits.
const NUMBER_BYTES: usize = 4;

/// Rewrites a spec as one that the same parameter would take in OpenCL.
///
/// Every resource is a buffer to WebGPU, so a uniform number takes `data`, and a buffer takes a `value`.
pub fn in_plain_form(parameter: &Parameter, shape: &ResourceShape, spec: &Spec) -> Spec {
    match (parameter.kind, spec.without_members()) {
        (ParameterKind::Value, Spec::Data(numbers)) => Spec::Value(numbers.clone().into()),
        (ParameterKind::Value, Spec::Bytes(bytes)) if bytes.len() >= NUMBER_BYTES * usize::from(parameter.lanes) => {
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

/// Writes the members that the spec's value names over a buffer. The others stay as they are.
pub fn with_members(argument: Argument, shape: &ResourceShape, spec: &Spec) -> Result<Argument, ArgumentError> {
    let (Argument::Buffer(buffer), Some(value)) = (&argument, spec.value()) else { return Ok(argument) };
    let mut bytes = buffer.to_vec();
    for name in member_names(value) {
        let member = find_member(shape, &name)?;
        let numbers = numbers_of(value, &name);
        if let Some(count) = member.numbers()
            && count != numbers.len()
        {
            let member = if name.is_empty() { None } else { Some(name) };
            return Err(ArgumentError::NeedsNumbers { count, member });
        }
        let needed_bytes = match member.count {
            Some(_) => shape.fixed_bytes as usize,
            // A runtime array is as long as its numbers make it.
            None => member.offset as usize + numbers.len().div_ceil(member.lanes.into()) * member.stride as usize,
        };
        bytes.resize(bytes.len().max(needed_bytes), 0);
        for (index, given) in numbers.iter().enumerate() {
            let bits = number(member.scalar, given).map_err(ArgumentError::Unreadable)? as u32;
            bytes[member.offset_of(index)..][..NUMBER_BYTES].copy_from_slice(&bits.to_le_bytes());
        }
    }
    Ok(Argument::Buffer(bytes.into()))
}

/// The dotted name of every member that `value` gives. A value that is no object has one empty name.
fn member_names(value: &Value) -> Vec<String> {
    let Value::Object(members) = value else { return vec![String::new()] };
    let mut names = Vec::new();
    for (name, member) in members {
        for inner in member_names(member) {
            names.push(if inner.is_empty() { name.clone() } else { format!("{name}.{inner}") });
        }
    }
    names
}

fn find_member<'a>(shape: &'a ResourceShape, name: &str) -> Result<&'a StructMember, ArgumentError> {
    match &shape.members[..] {
        [] => Err(ArgumentError::MembersOfAnArrayOfStructs),
        [only] if name.is_empty() => Ok(only),
        members => members.iter().find(|member| member.name == name).ok_or_else(|| ArgumentError::UnknownMember {
            name: name.into(),
            members: members.iter().map(|member| member.name.clone()).collect(),
        }),
    }
}
