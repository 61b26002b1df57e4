//! Describes a kernel's parameters as plain data, for the form and for making arguments.

use ndrange_compiler::interface::Resource;
use ndrange_compiler::ir::{Function, Handle, Program, Variable};
use ndrange_compiler::types::Space;
use ndrange_experiment::{Parameter, ParameterKind, Usage};
use ndrange_values::Scalar;

use crate::guessing::Uses;

pub fn parameters(program: &Program, kernel: Handle<Function>, uses: &Uses) -> Vec<Parameter> {
    let function = &program.functions[kernel];
    let first_implicit = function.parameters.len() - function.implicit.len();
    let mut parameters = Vec::new();
    for (index, &variable) in function.parameters.iter().enumerate() {
        let mut parameter = from_variable(&program.variables[variable], index >= first_implicit);
        if let Some(image) = &mut parameter.image {
            image.texel = image.texel.or(uses.parameters[index].texel);
        }
        if program.samplers.contains(&variable) {
            parameter.kind = ParameterKind::Sampler;
            parameter.declared = "sampler_t".into();
        }
        if let Some(interface) = &program.interface {
            describe_resource(&mut parameter, &interface.resources[index]);
        }
        parameter.usage = uses.usage_of(index, &parameter);
        parameters.push(parameter);
    }
    parameters
}

fn from_variable(variable: &Variable, is_implicit: bool) -> Parameter {
    let ty = &variable.qualified.ty;
    let pointee = ty.target();
    let stored = pointee.map_or(ty, |pointee| &pointee.ty);
    let numbers = stored.element().numbers();
    // A struct is counted in bytes.
    let (scalar, lanes) = numbers.unwrap_or((Scalar::UChar, 1));
    let kind = match pointee {
        None => ParameterKind::Value,
        Some(_) if ty.image().is_some() => ParameterKind::Image,
        Some(pointee) if pointee.space == Space::Local => ParameterKind::Local,
        Some(_) => ParameterKind::Buffer,
    };
    Parameter {
        name: variable.name.to_string(),
        declared: ty.to_string(),
        kind,
        is_const: pointee.is_some_and(|pointee| pointee.is_const || pointee.space == Space::Constant),
        scalar,
        is_struct: numbers.is_none(),
        lanes,
        element_bytes: stored.size().max(1),
        is_implicit,
        resource: None,
        image: ty.image(),
        usage: Usage::default(),
    }
}

/// Adds what WGSL declares about a resource variable, which its type in the IR does not tell.
fn describe_resource(parameter: &mut Parameter, resource: &Resource) {
    parameter.declared = resource.declared.clone();
    parameter.resource = Some(resource.shape.clone());
    parameter.is_struct = resource.is_struct;
    if resource.is_struct {
        parameter.scalar = Scalar::UChar;
        parameter.lanes = 1;
    }
}
