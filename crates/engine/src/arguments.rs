//! A kernel's arguments: from what the request gives to bytes in OpenCL's layout.

use ndrange_compiler::ir::{Function, Handle, Implicit, Program, Variable};
use ndrange_compiler::types::Space;
use ndrange_experiment::{Code, DataShape, Key, Parameter, ParameterKind, Spec, Status, Suggestion};
use ndrange_import::data::{Files, filled_from, shape_in};
use ndrange_protocol::Given;
use ndrange_text::{counted, quoted, with_article};
use ndrange_values::{Argument, ImageType, Number, Scalar};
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
            Given::Spec(Spec { buffer: Some(name), .. }) => {
                return Err(wrong(Code::ClInvalidArgValue, format!("There is no buffer called {}.", quoted(name))));
            }
            Given::Spec(spec @ Spec { file: Some(name), .. }) => {
                let array = files.array(name).map_err(|message| wrong(Code::ClInvalidArgValue, message))?;
                let (spec, argument) =
                    filled_from(&array, parameter, spec).map_err(|cause| wrong_for(parameter, cause))?;
                all.data_shape.get_or_insert(shape_in(&array, parameter, &spec));
                (Some(spec), Some(argument))
            }
            Given::Spec(spec) => (Some(spec.clone()), None),
        };
        let size =
            spec.as_ref().and_then(|spec| spec.image.as_ref()).and_then(|image| Some([image.width?, image.height?]));
        all.data_shape = all.data_shape.or(size.map(|size| DataShape { size, layout: None }));
        all.specs.push(spec);
        all.held.push(held);
    }
    Ok(all)
}

/// Puts what is given in place of the guesses.
pub fn apply(given: &[Option<Spec>], specs: &mut [Spec]) {
    for (spec, given) in specs.iter_mut().zip(given).filter_map(|(spec, given)| Some((spec, given.as_ref()?))) {
        // A fill with no length keeps the length that was guessed.
        let length = given.length.or(spec.length.filter(|_| given.fill.is_some()));
        let image = given.image.as_ref().map(|own| images::completed(own, &spec.image.take().unwrap_or_default()));
        *spec = Spec { length, image, ..given.clone() };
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

/// Of a buffer, an image or local memory.
pub fn byte_count(parameter: &Parameter, spec: &Spec) -> u64 {
    let image = spec.image.as_ref().and_then(|image| image.shape());
    let (scalars, scalar) = match image {
        Some(shape) => (Some(shape.scalar_count()), shape.format.scalar),
        None => (spec.data.as_ref().map(|data| data.len() as u64).or(spec.length), parameter.scalar),
    };
    let bytes = spec
        .bytes
        .as_ref()
        .map(|bytes| bytes.len() as u64)
        .or(scalars.map(|scalars| scalars.saturating_mul(scalar.size().into())));
    let bytes =
        bytes.or(spec.local_bytes.map(u64::from)).or(parameter.resource.as_ref().map(|shape| shape.fixed_bytes.into()));
    bytes.filter(|_| parameter.kind != ParameterKind::Value).unwrap_or(0)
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
    let scalar = parameter.scalar;
    let list = |values: &[Value]| {
        let numbers = values.iter().map(|value| number(scalar, value)).collect::<Result<Vec<_>, _>>();
        numbers.map(|numbers| scalar.bytes_of(&numbers))
    };
    let size = parameter.element_bytes as usize;
    let lanes = usize::from(parameter.lanes);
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
