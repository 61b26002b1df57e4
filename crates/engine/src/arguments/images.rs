//! The arguments for images and samplers.

use ndrange_experiment::{Fill, Filling, ImageSpec, Parameter, Spec};
use ndrange_import::data::{image_from_pixels, sample};
use ndrange_values::{Argument, Bytes, ImageShape, Sampler};

use super::error::{ArgumentError, MAX_IMAGE_SIDE};

/// Takes from `guess` what `given` leaves out.
///
/// An image with its own size or data starts as zeros unless it says otherwise, as a buffer does.
pub fn completed(given: &ImageSpec, guess: &ImageSpec) -> ImageSpec {
    let mut image = given.clone().shaped_like(guess);
    if given.fill.is_none() && given.width.is_none() && given.data.is_none() {
        image.fill = guess.fill.clone();
    }
    image
}

pub fn checked_shape(parameter: &Parameter, given: &ImageSpec) -> Result<ImageShape, ArgumentError> {
    parameter.format_given(given.format.as_deref()).map_err(ArgumentError::Unreadable)?;
    match given.shape() {
        Some(shape) if shape.size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)) => Ok(shape),
        _ => Err(ArgumentError::ImageSideOutOfRange),
    }
}

/// `None` unless the image is to be filled with one of the sample pictures.
pub fn sample_picture(given: &ImageSpec, shape: ImageShape) -> Option<Bytes> {
    let (None, Some(Fill::Picture(name))) = (&given.data, &given.fill) else { return None };
    let rgba = sample(name, shape.size)?;
    Some(image_from_pixels(&rgba, shape.format).into())
}

/// The spec of a buffer that holds the image's numbers.
pub fn as_buffer(given: &ImageSpec, shape: ImageShape) -> Result<Spec, ArgumentError> {
    let needed = shape.scalar_count();
    match &given.data {
        Some(numbers) if numbers.len() as u64 == needed => Ok(Spec::Data(numbers.clone())),
        Some(numbers) => Err(ArgumentError::ImageDataLength { needed, given: numbers.len() as u64 }),
        None => Ok(Spec::Filled(Filling { length: Some(needed), fill: given.fill.clone(), seed: given.seed })),
    }
}

pub fn sampler(parameter: &Parameter, spec: &Spec) -> Result<Argument, ArgumentError> {
    let Spec::Sampler(text) = spec else { return Err(ArgumentError::NeedsSampler) };
    let sampler = Sampler::read(text).map_err(ArgumentError::Unreadable)?;
    let mut flags = sampler.0;
    // WebGPU has no border, and clamps to the edge unless it is told otherwise.
    if parameter.is_webgpu_resource() {
        match sampler.addressing() {
            Sampler::CLAMP => return Err(ArgumentError::BorderInWebGpu),
            0 => flags |= Sampler::CLAMP_TO_EDGE,
            _ => {}
        }
    }
    Ok(Argument::Value(flags.to_le_bytes().into()))
}
