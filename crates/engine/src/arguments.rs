//! A kernel's arguments: from what the request gives to bytes in OpenCL's layout.

use ndrange_compiler::ir::{Function, Handle, Implicit, Program, Variable};
use ndrange_compiler::types::Space;
use ndrange_experiment::{
    Code, DataShape, Fill, Filling, ImageSpec, Key, Parameter, ParameterKind, Spec, Status, Suggestion,
};
use ndrange_import::data::{Files, filled_from, shape_in};
use ndrange_protocol::Given;
use ndrange_text::{counted, quoted, with_article};
use ndrange_values::{Argument, Bytes, ImageType, Number, Scalar};
use serde_json::Value;

use crate::numbers::number;
use crate::refusal::Refusal;
use crate::resources::{described, in_plain_form, with_members};
use crate::{fill, images};

const MAX_BUFFER_BYTES: u64 = 256 << 20;

/// `texels` has the type that the kernel reads or writes each image as.
pub fn parameters(program: &Program, kernel: Handle<Function>, texels: &[Option<Scalar>]) -> Vec<Parameter> {
    let Function { parameters, implicit, .. } = &program.functions[kernel];
    let listed = parameters.len() - implicit.len();
    let each = |(place, &variable): (usize, &Handle<Variable>)| {
        let mut plain = parameter(&program.variables[variable], place >= listed);
        plain.image = plain.image.map(|image| ImageType { texel: image.texel.or(texels[place]), ..image });
        if program.samplers.contains(&variable) {
            plain.kind = ParameterKind::Sampler;
            plain.declared = "sampler_t".into();
        }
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
            _ if variable.of.ty.image().is_some() => ParameterKind::Image,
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
        image: variable.of.ty.image(),
    }
}

fn wrong(code: Code, message: String) -> Refusal {
    Refusal::new(Status::Invalid, code, message).with_fix(Suggestion::one("Guess the arguments", Key::Args, ""))
}

pub fn wrong_for(parameter: &Parameter, cause: String) -> Refusal {
    wrong(
        Code::ClInvalidArgValue,
        format!("The argument for {}, {}, {cause}.", parameter.name, with_article(&parameter.declared)),
    )
}

/// What a request gives for a kernel's parameters, with its files read.
#[derive(Default)]
pub struct Supplied {
    /// `None` for a guess.
    pub specs: Vec<Option<Spec>>,
    /// The contents that come from a file or from an earlier launch, by the parameter's place.
    pub held: Vec<Option<Argument>>,
    pub data_shape: Option<DataShape>,
}

pub fn supplied(given: &[Given], parameters: &[Parameter], data: &str) -> Result<Supplied, Refusal> {
    let listed = parameters.iter().filter(|parameter| !parameter.is_implicit).count();
    if !(listed..=parameters.len()).contains(&given.len()) {
        let is_wgsl = parameters.iter().any(|parameter| parameter.resource.is_some());
        let (owner, what) = if is_wgsl { ("shader", "resource variable") } else { ("kernel", "parameter") };
        let message = format!("The {owner} has {}, but args has {}.", counted(listed as u32, what), given.len());
        return Err(wrong(Code::ClInvalidKernelArgs, message));
    }
    let mut all = Supplied::default();
    let files = std::cell::LazyCell::new(|| Files::new(data));
    for (parameter, given) in parameters.iter().zip(given) {
        let (spec, held) = match given {
            Given::Guess => (None, None),
            Given::Held(spec, argument) => (Some(spec.clone()), Some(argument.clone())),
            Given::Spec(spec) => match spec.without_members() {
                Spec::Shared(name) => {
                    return Err(wrong(Code::ClInvalidArgValue, format!("There is no buffer called {}.", quoted(name))));
                }
                Spec::File(file) => {
                    let array = files.array(&file.name).map_err(|message| wrong(Code::ClInvalidArgValue, message))?;
                    let (file, argument) =
                        filled_from(&array, parameter, file).map_err(|cause| wrong_for(parameter, cause))?;
                    all.data_shape.get_or_insert(shape_in(&array, parameter, &file));
                    (Some(Spec::File(file)), Some(argument))
                }
                _ => (Some(spec.clone()), None),
            },
        };
        let size = spec.as_ref().and_then(Spec::image).and_then(|image| Some([image.width?, image.height?]));
        all.data_shape = all.data_shape.or(size.map(|size| DataShape { size, layout: None }));
        all.specs.push(spec);
        all.held.push(held);
    }
    Ok(all)
}

/// Puts what is given in place of the guesses.
pub fn apply(given: &[Option<Spec>], specs: &mut [Spec]) {
    for (spec, given) in specs.iter_mut().zip(given) {
        let Some(given) = given else { continue };
        *spec = match (given, spec.length()) {
            (Spec::Image(image), _) => {
                Spec::Image(images::completed(image, &spec.image().cloned().unwrap_or_default()))
            }
            (_, Some(guessed_length)) if given.leaves_length_open() => given.with_length(guessed_length),
            _ => given.clone(),
        };
    }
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
        let spec = &mut specs[place];
        let scalar = parameters[place].scalar;
        match implicit {
            Implicit::DynamicShared => {
                let Some(bytes) = shared_bytes else { continue };
                *spec = Spec::Local(bytes);
            }
            Implicit::Variable { contents: Some(bytes), .. } => {
                let numbers = scalar.values_in(bytes).map(|bits| Value::from(Number::of(scalar, bits).to_string()));
                *spec = Spec::Data(numbers.collect());
            }
            Implicit::Variable { bytes, .. } => *spec = spec.with_length((bytes / scalar.size()).into()),
        }
        settled.push(place);
    }
    settled
}

/// Of a buffer, an image or local memory.
pub fn byte_count(parameter: &Parameter, spec: &Spec) -> u64 {
    if parameter.kind == ParameterKind::Value {
        return 0;
    }
    if let Some(shape) = spec.image().and_then(ImageSpec::shape) {
        return shape.scalar_count().saturating_mul(shape.format.scalar.size().into());
    }
    let bytes_of = |scalars: u64| scalars.saturating_mul(parameter.scalar.size().into());
    match (spec.without_members(), spec.length()) {
        (Spec::Bytes(bytes), _) => bytes.len() as u64,
        (Spec::Data(numbers), _) => bytes_of(numbers.len() as u64),
        (Spec::Local(bytes), _) => u64::from(*bytes),
        (_, Some(length)) => bytes_of(length),
        (_, None) => parameter.resource.as_ref().map_or(0, |shape| shape.fixed_bytes.into()),
    }
}

/// `held` may be shorter than the others.
pub fn build(parameters: &[Parameter], specs: &[Spec], held: &[Option<Argument>]) -> Result<Vec<Argument>, Refusal> {
    let bytes =
        |(parameter, spec): (&Parameter, &Spec)| if parameter.has_contents() { byte_count(parameter, spec) } else { 0 };
    if parameters.iter().zip(specs).map(bytes).fold(0, u64::saturating_add) > MAX_BUFFER_BYTES {
        let message = "The buffers need more than NDRange Lab's limit of 256 MiB in all.";
        return Err(Refusal::new(Status::Unsupported, Code::TooLarge, message));
    }
    let argument = |(place, (parameter, spec)): (usize, (&Parameter, &Spec))| {
        let own = held.get(place).and_then(Option::as_ref).and_then(|own| Some((own, own.buffer()?)));
        let made = match (own, &parameter.resource, parameter.kind) {
            // A run takes its arguments' bytes to another thread, so it gets a copy.
            (Some((own, bytes)), ..) => Ok(own.holding(bytes.to_vec().into())),
            (.., ParameterKind::Image) => images::image(parameter, spec, argument),
            (.., ParameterKind::Sampler) => images::sampler(parameter, spec),
            (_, Some(shape), _) => argument(parameter, &in_plain_form(parameter, shape, spec))
                .and_then(|made| with_members(made, shape, spec)),
            _ => argument(parameter, spec),
        };
        made.map_err(|cause| wrong_for(parameter, cause))
    };
    parameters.iter().zip(specs).enumerate().map(argument).collect()
}

fn argument(parameter: &Parameter, spec: &Spec) -> Result<Argument, String> {
    match (parameter.kind, spec.without_members()) {
        (ParameterKind::Local, Spec::Local(bytes)) => Ok(Argument::Local(*bytes)),
        (ParameterKind::Local, _) => Err("needs localBytes".into()),
        (ParameterKind::Value, _) => value_bytes(parameter, spec).map(Argument::Value),
        (_, Spec::Bytes(bytes)) => Ok(Argument::Buffer(bytes.clone().into())),
        (_, Spec::Data(numbers)) => Ok(Argument::Buffer(bytes_of(parameter.scalar, numbers)?.into())),
        (_, Spec::Filled(Filling { length: Some(length), fill, seed })) => {
            filled(parameter, *length as u32, fill.as_ref(), seed.unwrap_or(0)).map(Argument::Buffer)
        }
        _ => Err("needs data, or a length".into()),
    }
}

fn bytes_of(scalar: Scalar, values: &[Value]) -> Result<Vec<u8>, String> {
    let numbers = values.iter().map(|value| number(scalar, value)).collect::<Result<Vec<_>, _>>()?;
    Ok(scalar.bytes_of(&numbers))
}

/// For a parameter that is passed by value. One number fills every lane of a vector.
fn value_bytes(parameter: &Parameter, spec: &Spec) -> Result<Vec<u8>, String> {
    let size = parameter.element_bytes as usize;
    if let Some(bytes) = spec.bytes()
        && bytes.len() == size
    {
        return Ok(bytes.into());
    }
    if parameter.is_struct {
        return Err(format!("needs {size} bytes"));
    }
    let value = spec.value().ok_or("needs a value")?;
    let lanes = usize::from(parameter.lanes);
    let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); lanes]);
    if !(lanes..=lanes.next_power_of_two()).contains(&values.len()) {
        return Err(format!("needs {}", counted(lanes as u32, "number")));
    }
    let mut bytes = bytes_of(parameter.scalar, &values)?;
    bytes.resize(size, 0);
    Ok(bytes)
}

/// `length` counts the parameter's scalars, which are bytes for a struct.
fn filled(parameter: &Parameter, length: u32, fill: Option<&Fill>, seed: u32) -> Result<Bytes, String> {
    // What is filled with zeros may end within a number.
    let Some(fill) = fill.filter(|fill| **fill != Fill::zero()) else {
        return Ok(fill::constant(parameter.scalar, length, 0));
    };
    let scalar = parameter.shown_as();
    let count = length * parameter.scalar.size() / scalar.size();
    Ok(match fill {
        Fill::Index => fill::indices(scalar, count),
        Fill::Random => fill::random(scalar, count, seed),
        Fill::Constant(_) | Fill::Picture(_) => fill::constant(scalar, count, number(scalar, &fill.clone().into())?),
    })
}
