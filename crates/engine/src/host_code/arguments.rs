//! Turns what host code gives a kernel into specs for its parameters.

use ndrange_compiler::arithmetic::{Conversion, convert};
use ndrange_compiler::ir::Program;
use ndrange_experiment::{Fill, Filling, Parameter, ParameterKind, Spec};
use ndrange_import::{HostArgument, HostArguments, HostCall};
use ndrange_protocol::Request;
use ndrange_values::{Number, Scalar};
use serde_json::Value;

use super::launch::{is_for_kernel, launch_for};
use crate::arguments::MAX_BUFFER_BYTES;
use crate::build::Build;
use crate::numbers::number;

/// Numbers of another type than the parameter's are passed byte by byte, up to so many bytes.
const MOST_BYTES_SPELLED_OUT: u64 = 1 << 20;

#[derive(Default)]
pub struct Stated {
    /// For each parameter. A buffer with no fill has a known length, and contents that are left to a guess.
    pub specs: Vec<Option<Spec>>,
    pub arguments: Vec<Option<HostArgument>>,
    /// Whether nothing is taken because the buffers are past the limit.
    pub is_too_large: bool,
}

/// From the request's `hostArgs`, or else from its source.
pub fn stated_arguments(request: &Request, build: &Build, kernel: &str, parameters: &[Parameter]) -> Stated {
    let Ok(program) = build.program() else { return Stated::default() };
    if request.launch.host_arguments.trim().is_empty() {
        let launch = launch_for(request, build, kernel);
        return launch.map(|launch| Stated::of(&launch.arguments, program, parameters)).unwrap_or_default();
    }
    match serde_json::from_str::<HostCall>(&request.launch.host_arguments) {
        Ok(call) if is_for_kernel(&call.kernel, kernel) => Stated::of(&call.args, program, parameters),
        _ => Stated::default(),
    }
}

impl Stated {
    /// Nothing is taken from arguments that cannot be this kernel's.
    pub fn of(given: &HostArguments, program: &Program, parameters: &[Parameter]) -> Self {
        let listed = parameters.iter().filter(|parameter| !parameter.is_implicit).count();
        if given.keys().any(|slot| slot.parse().is_ok_and(|position: usize| position >= listed)) {
            return Self::default();
        }
        let mut stated = Self::default();
        for (index, parameter) in parameters.iter().enumerate() {
            let slot = match &program.interface {
                Some(interface) => interface.resources[index].slot.map(|number| number.to_string()).join("."),
                None if parameter.is_implicit => parameter.name.clone(),
                None => index.to_string(),
            };
            let argument = given.get(&slot);
            if argument.is_some_and(|argument| is_of_another_kind(argument, parameter)) {
                return Self::default();
            }
            stated.specs.push(argument.and_then(|argument| spec_for(argument, parameter)));
            stated.arguments.push(argument.cloned());
        }
        let bytes = stated.arguments.iter().flatten().filter_map(|argument| argument.bytes);
        if bytes.fold(0, u64::saturating_add) > MAX_BUFFER_BYTES {
            return Self { is_too_large: true, ..Self::default() };
        }
        stated
    }
}

fn is_of_another_kind(argument: &HostArgument, parameter: &Parameter) -> bool {
    // A 0 may be a null pointer.
    let is_number = argument.value.as_ref().is_some_and(|value| *value != 0);
    match parameter.kind {
        ParameterKind::Value => argument.bytes.is_some() && !parameter.is_webgpu_resource(),
        ParameterKind::Sampler => false,
        _ => is_number,
    }
}

fn spec_for(argument: &HostArgument, parameter: &Parameter) -> Option<Spec> {
    match parameter.kind {
        ParameterKind::Local => argument.local_bytes.map(Spec::Local),
        ParameterKind::Value if parameter.is_webgpu_resource() => bytes_of(argument).map(Spec::Bytes),
        ParameterKind::Value if parameter.is_struct || parameter.lanes > 1 => None,
        ParameterKind::Value => Some(Spec::Value(converted(argument.value.as_ref()?, parameter.scalar)?)),
        ParameterKind::Buffer => buffer_for(argument, parameter),
        ParameterKind::Image | ParameterKind::Sampler => None,
    }
}

/// As C converts an argument to its parameter's type.
fn converted(value: &Value, to: Scalar) -> Option<Value> {
    let from = if value.is_f64() { Scalar::Double } else { Scalar::Long };
    let bits = convert(from, to, Conversion::default(), number(from, value).ok()?);
    Number::of(to, bits).to_string().parse().ok()
}

fn buffer_for(argument: &HostArgument, parameter: &Parameter) -> Option<Spec> {
    let skipped = argument.offset.unwrap_or(0).saturating_mul(parameter.element_bytes.into());
    let length = argument.bytes?.checked_sub(skipped)? / u64::from(parameter.scalar.size());
    let filled = |fill| Spec::Filled(Filling { length: Some(length), fill, seed: None });
    let has_its_type = argument.scalar == Some(parameter.scalar) && !parameter.is_struct;
    let spelled_out = match argument.data.as_deref() {
        Some([only]) if only.as_f64() == Some(0.0) => Some(filled(Some(Fill::zero()))),
        Some([only]) if has_its_type => Some(filled(Some(Fill::Constant(only.clone())))),
        _ if skipped > 0 => None,
        Some(numbers) if has_its_type => Some(Spec::Data(numbers.into())),
        _ => bytes_of(argument).map(Spec::Bytes),
    };
    // The source gives a variable on the device its length, and the host code may fill only its start.
    if parameter.is_implicit { spelled_out } else { spelled_out.or(Some(filled(None))) }
}

/// `None` if its numbers are not known, or are too many.
fn bytes_of(argument: &HostArgument) -> Option<Vec<u8>> {
    let scalar = argument.scalar?;
    let count = argument.bytes.filter(|&bytes| bytes <= MOST_BYTES_SPELLED_OUT)? / u64::from(scalar.size());
    let numbers = argument.data.as_ref()?.iter().cycle().take(count as usize);
    let bits: Option<Vec<u64>> = numbers.map(|value| number(scalar, value).ok()).collect();
    Some(scalar.bytes_of(&bits?))
}
