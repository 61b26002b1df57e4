//! A kernel's arguments: from what the request gives to bytes in OpenCL's layout.

use std::collections::BTreeMap;

use ndrange_compiler::ir::{Function, Handle, Implicit, Program, Variable};
use ndrange_compiler::types::Space;
use ndrange_lab_core::experiment::{Code, Key, Status, Suggestion};
use ndrange_lab_core::protocol::{Given, Parameter, ParameterKind, Spec};
use ndrange_text::{counted, quoted, with_article};
use ndrange_trace::{Argument, Number, Scalar};
use serde_json::Value;

use crate::fill;
use crate::numbers::number;
use crate::refusal::Refusal;
use crate::resources::{described, in_plain_form, with_members};

const MAX_BUFFER_BYTES: u64 = 256 << 20;

pub fn parameters(program: &Program, kernel: Handle<Function>) -> Vec<Parameter> {
    let Function { parameters, implicit, .. } = &program.functions[kernel];
    let listed = parameters.len() - implicit.len();
    let each = |(place, &variable): (usize, &Handle<Variable>)| {
        let plain = parameter(&program.variables[variable], place >= listed);
        match &program.interface {
            Some(interface) => described(plain, &interface.resources[place]),
            None => plain,
        }
    };
    parameters.iter().enumerate().map(each).collect()
}

fn parameter(variable: &Variable, is_implicit: bool) -> Parameter {
    let target = variable.of.ty.target();
    let whole = target.map_or(&variable.of.ty, |target| &target.ty);
    let element = whole.element();
    let (scalar, lanes) = element.numbers().unwrap_or((Scalar::UChar, 1));
    Parameter {
        name: variable.name.to_string(),
        declared: variable.of.ty.to_string(),
        kind: match target.map(|target| target.space) {
            None => ParameterKind::Value,
            Some(Space::Local) => ParameterKind::Local,
            Some(_) => ParameterKind::Buffer,
        },
        is_const: target.is_some_and(|target| target.is_const || target.space == Space::Constant),
        scalar,
        is_struct: element.numbers().is_none(),
        lanes,
        element_bytes: whole.size().max(1),
        is_implicit,
        resource: None,
    }
}

fn wrong(code: Code, message: String) -> Refusal {
    Refusal::new(Status::Invalid, code, message).with_fix(Suggestion::one("Guess the arguments", Key::Args, ""))
}

/// Puts what is given in place of the guesses, and says which parameter took each named buffer.
pub fn apply(
    given: &[Given],
    parameters: &[Parameter],
    buffers: &BTreeMap<String, Spec>,
    specs: &mut [Spec],
) -> Result<BTreeMap<String, usize>, Refusal> {
    let listed = parameters.iter().filter(|parameter| !parameter.is_implicit).count();
    if !(listed..=specs.len()).contains(&given.len()) {
        let is_wgsl = parameters.iter().any(|parameter| parameter.resource.is_some());
        let (owner, what) = if is_wgsl { ("shader", "resource variable") } else { ("kernel", "parameter") };
        let message = format!("The {owner} has {}, but args has {}.", counted(listed as u32, what), given.len());
        return Err(wrong(Code::ClInvalidKernelArgs, message));
    }
    let mut takers = BTreeMap::new();
    for (place, (spec, given)) in specs.iter_mut().zip(given).enumerate() {
        let given = match given {
            Given::Guess => continue,
            Given::Spec(given) => given,
            Given::Buffer(name) if takers.insert(name.clone(), place).is_some() => {
                let message = format!("The buffer {} is passed twice, which this page cannot run.", quoted(name));
                return Err(Refusal::new(Status::Unsupported, Code::ClInvalidArgValue, message));
            }
            Given::Buffer(name) => buffers.get(name).ok_or_else(|| {
                wrong(Code::ClInvalidArgValue, format!("There is no buffer called {}.", quoted(name)))
            })?,
        };
        // A fill with no length keeps the length that was guessed.
        *spec = Spec { length: given.length.or(spec.length.filter(|_| given.fill.is_some())), ..given.clone() };
    }
    Ok(takers)
}

/// What the source and the launch say of the memory that CUDA declares. Gives each place that is then no guess.
pub fn settle_implicit(
    function: &Function,
    parameters: &[Parameter],
    shared_bytes: Option<u32>,
    specs: &mut [Spec],
) -> Vec<usize> {
    let mut settled = Vec::new();
    for (place, implicit) in (specs.len() - function.implicit.len()..).zip(&function.implicit) {
        let (spec, scalar) = (&mut specs[place], parameters[place].scalar);
        match implicit {
            Implicit::DynamicShared if shared_bytes.is_none() => continue,
            Implicit::DynamicShared => spec.local_bytes = shared_bytes,
            Implicit::Variable { contents: Some(bytes), .. } => {
                let numbers = scalar.values_in(bytes).map(|bits| Value::from(Number::of(scalar, bits).to_string()));
                *spec = Spec { data: Some(numbers.collect()), ..Spec::default() };
            }
            Implicit::Variable { bytes, .. } => spec.length = Some((bytes / scalar.size()).into()),
        }
        settled.push(place);
    }
    settled
}

pub fn build(parameters: &[Parameter], specs: &[Spec]) -> Result<Vec<Argument>, Refusal> {
    let bytes = |(parameter, spec): (&Parameter, &Spec)| {
        spec.length.unwrap_or(0).saturating_mul(parameter.scalar.size().into())
    };
    if parameters.iter().zip(specs).map(bytes).fold(0, u64::saturating_add) > MAX_BUFFER_BYTES {
        let message = "The buffers need more than this page's limit of 256 MiB in all.";
        return Err(Refusal::new(Status::Unsupported, Code::TooLarge, message));
    }
    let argument = |(parameter, spec): (&Parameter, &Spec)| {
        let made = match &parameter.resource {
            Some(shape) => argument(parameter, &in_plain_form(parameter, shape, spec))
                .and_then(|made| with_members(made, shape, spec)),
            None => argument(parameter, spec),
        };
        made.map_err(|cause| {
            wrong(
                Code::ClInvalidArgValue,
                format!("The argument for {}, {}, {cause}.", parameter.name, with_article(&parameter.declared)),
            )
        })
    };
    parameters.iter().zip(specs).map(argument).collect()
}

fn argument(parameter: &Parameter, spec: &Spec) -> Result<Argument, String> {
    let scalar = parameter.scalar;
    let list = |values: &[Value]| {
        let numbers = values.iter().map(|value| number(scalar, value)).collect::<Result<Vec<_>, _>>();
        numbers.map(|numbers| scalar.bytes_of(&numbers))
    };
    let (size, lanes) = (parameter.element_bytes as usize, usize::from(parameter.lanes));
    match (parameter.kind, spec) {
        (ParameterKind::Local, Spec { local_bytes: Some(bytes), .. }) => Ok(Argument::Local(*bytes)),
        (ParameterKind::Local, _) => Err("needs localBytes".into()),
        (ParameterKind::Value, Spec { bytes: Some(bytes), .. }) if bytes.len() == size => {
            Ok(Argument::Value(bytes.clone()))
        }
        (ParameterKind::Value, _) if parameter.is_struct => Err(format!("needs {size} bytes")),
        (ParameterKind::Value, Spec { value: Some(value), .. }) => {
            let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); lanes]);
            if !(lanes..=lanes.next_power_of_two()).contains(&values.len()) {
                return Err(format!("needs {}", counted(lanes as u32, "number")));
            }
            list(&values)
                .map(|bytes| Argument::Value(bytes.into_iter().chain(std::iter::repeat(0)).take(size).collect()))
        }
        (ParameterKind::Value, _) => Err("needs a value".into()),
        (_, Spec { bytes: Some(bytes), .. }) => Ok(Argument::Buffer(bytes.clone().into())),
        (_, Spec { data: Some(data), .. }) => Ok(Argument::Buffer(list(data)?.into())),
        (_, Spec { length: Some(length), fill, seed, .. }) => {
            // What is filled with zeros may end within a number.
            let is_zero = fill.as_ref().is_none_or(|fill| fill == 0);
            let shown = if is_zero { scalar } else { parameter.shown_as() };
            let (scalar, length) = (shown, *length as u32 * scalar.size() / shown.size());
            Ok(Argument::Buffer(match fill {
                Some(fill) if fill == "index" => fill::indices(scalar, length),
                Some(fill) if fill == "random" => fill::random(scalar, length, seed.unwrap_or(0)),
                Some(fill) => fill::constant(scalar, length, number(scalar, fill)?),
                None => fill::constant(scalar, length, 0),
            }))
        }
        _ => Err("needs data, or a length".into()),
    }
}
