//! Turns the spec of each argument into its bytes.

use ndrange_experiment::{Code, Fill, Filling, ImageSpec, Parameter, ParameterKind, Spec, Status};
use ndrange_values::{Argument, Bytes, Scalar};
use serde_json::Value;

use super::error::ArgumentError;
use super::{fill, images, resources};
use crate::numbers::number;
use crate::refusal::Refusal;

pub const MAX_BUFFER_BYTES: u64 = 256 << 20;

/// The size of a buffer, an image or local memory. It is 0 for a value.
pub fn byte_count(parameter: &Parameter, spec: &Spec) -> u64 {
    if parameter.kind == ParameterKind::Value {
        return 0;
    }
    if let Some(shape) = spec.image().and_then(ImageSpec::shape) {
        return shape.scalar_count().saturating_mul(shape.format.scalar.size().into());
    }
    let scalar_bytes = u64::from(parameter.scalar.size());
    match (spec.without_members(), spec.length()) {
        (Spec::Bytes(bytes), _) => bytes.len() as u64,
        (Spec::Data(numbers), _) => scalar_bytes.saturating_mul(numbers.len() as u64),
        (Spec::Local(bytes), _) => u64::from(*bytes),
        (_, Some(length)) => scalar_bytes.saturating_mul(length),
        (_, None) => parameter.resource.as_ref().map_or(0, |shape| shape.fixed_bytes.into()),
    }
}

/// Makes an argument for each parameter. `held` has the contents that exist already, and may be shorter than the others.
pub fn build(parameters: &[Parameter], specs: &[Spec], held: &[Option<Argument>]) -> Result<Vec<Argument>, Refusal> {
    let buffers = parameters.iter().zip(specs).filter(|(parameter, _)| parameter.has_contents());
    let total_bytes = buffers.map(|(parameter, spec)| byte_count(parameter, spec)).fold(0, u64::saturating_add);
    if total_bytes > MAX_BUFFER_BYTES {
        let message = "The buffers need more than NDRange Lab's limit of 256 MiB in all.";
        return Err(Refusal::new(Status::Unsupported, Code::TooLarge, message));
    }
    let mut arguments = Vec::new();
    for (index, (parameter, spec)) in parameters.iter().zip(specs).enumerate() {
        if let Some(Some(held)) = held.get(index)
            && let Some(bytes) = held.buffer()
        {
            // A run takes its arguments' bytes to another thread, so it gets a copy.
            arguments.push(held.holding(bytes.to_vec().into()));
        } else {
            arguments.push(argument(parameter, spec).map_err(|error| error.refusal(parameter))?);
        }
    }
    Ok(arguments)
}

fn argument(parameter: &Parameter, spec: &Spec) -> Result<Argument, ArgumentError> {
    match (parameter.kind, &parameter.resource) {
        (ParameterKind::Image, _) => image(parameter, spec),
        (ParameterKind::Sampler, _) => images::sampler(parameter, spec),
        (_, Some(shape)) => {
            let plain = plain_argument(parameter, &resources::in_plain_form(parameter, shape, spec))?;
            resources::with_members(plain, shape, spec)
        }
        (_, None) => plain_argument(parameter, spec),
    }
}

fn image(parameter: &Parameter, spec: &Spec) -> Result<Argument, ArgumentError> {
    let given = spec.image().ok_or(ArgumentError::NeedsImage)?;
    let shape = images::checked_shape(parameter, given)?;
    let bytes = match images::sample_picture(given, shape) {
        Some(picture) => picture,
        None => buffer_bytes(&parameter.holding_image(shape.format), &images::as_buffer(given, shape)?)?,
    };
    Ok(Argument::Image(bytes, shape))
}

/// For a value, a buffer or local memory.
fn plain_argument(parameter: &Parameter, spec: &Spec) -> Result<Argument, ArgumentError> {
    match (parameter.kind, spec.without_members()) {
        (ParameterKind::Local, Spec::Local(bytes)) => Ok(Argument::Local(*bytes)),
        (ParameterKind::Local, _) => Err(ArgumentError::NeedsLocalBytes),
        (ParameterKind::Value, _) => value_bytes(parameter, spec).map(Argument::Value),
        _ => buffer_bytes(parameter, spec).map(Argument::Buffer),
    }
}

fn buffer_bytes(parameter: &Parameter, spec: &Spec) -> Result<Bytes, ArgumentError> {
    match spec.without_members() {
        Spec::Bytes(bytes) => Ok(bytes.clone().into()),
        Spec::Data(numbers) => Ok(bytes_of(parameter.scalar, numbers)?.into()),
        Spec::Filled(Filling { length: Some(length), fill, seed }) => {
            filled(parameter, *length as u32, fill.as_ref(), seed.unwrap_or(0))
        }
        _ => Err(ArgumentError::NeedsContents),
    }
}

fn bytes_of(scalar: Scalar, values: &[Value]) -> Result<Vec<u8>, ArgumentError> {
    let numbers: Result<Vec<_>, _> = values.iter().map(|value| number(scalar, value)).collect();
    Ok(scalar.bytes_of(&numbers.map_err(ArgumentError::Unreadable)?))
}

/// For a parameter that is passed by value. One number fills every lane of a vector.
fn value_bytes(parameter: &Parameter, spec: &Spec) -> Result<Vec<u8>, ArgumentError> {
    let size = parameter.element_bytes as usize;
    if let Some(bytes) = spec.bytes()
        && bytes.len() == size
    {
        return Ok(bytes.into());
    }
    if parameter.is_struct {
        return Err(ArgumentError::NeedsBytes(size));
    }
    let value = spec.value().ok_or(ArgumentError::NeedsValue)?;
    let lanes = usize::from(parameter.lanes);
    let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); lanes]);
    // A vector of three lanes takes the room of four, and may be given with its padding.
    if !(lanes..=lanes.next_power_of_two()).contains(&values.len()) {
        return Err(ArgumentError::NeedsNumbers { count: lanes, member: None });
    }
    let mut bytes = bytes_of(parameter.scalar, &values)?;
    bytes.resize(size, 0);
    Ok(bytes)
}

/// `length` counts the parameter's scalars, which are bytes for a struct.
fn filled(parameter: &Parameter, length: u32, fill: Option<&Fill>, seed: u32) -> Result<Bytes, ArgumentError> {
    // What is filled with zeros may end within a number.
    let Some(fill) = fill.filter(|fill| **fill != Fill::zero()) else {
        return Ok(fill::constant(parameter.scalar, length, 0));
    };
    let scalar = parameter.shown_as();
    let count = length * parameter.scalar.size() / scalar.size();
    Ok(match fill {
        Fill::Index => fill::indices(scalar, count),
        Fill::Random => fill::random(scalar, count, seed),
        Fill::Binary => fill::binary(scalar, count, seed),
        // A buffer cannot take a picture, so its name is refused as any other text that is no number.
        Fill::Constant(_) | Fill::Picture(_) => {
            let bits = number(scalar, &fill.clone().into()).map_err(ArgumentError::Unreadable)?;
            fill::constant(scalar, count, bits)
        }
    })
}
