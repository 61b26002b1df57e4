//! The arguments for images and samplers. Errors continue a sentence about the argument.

use ndrange_experiment::{Fill, Filling, ImageSpec, Parameter, SAMPLES, Spec};
use ndrange_import::data::{image_from_pixels, sample};
use ndrange_text::{counted, grouped};
use ndrange_values::{Argument, ImageFormat, ImageShape, Sampler};

/// OpenCL promises this much, and WebGPU too.
const MAX_SIDE: u32 = 8192;

pub fn guessed_image(parameter: &Parameter, size: [u32; 2]) -> Spec {
    let format = parameter.image.and_then(|image| image.format).unwrap_or(ImageFormat::of_picture(parameter.texel()));
    let is_read = parameter.image.is_some_and(|image| image.reads);
    let fill = if is_read { Fill::Picture(SAMPLES[0].into()) } else { Fill::zero() };
    let shape = ImageShape { size: size.map(|side| side.clamp(1, MAX_SIDE)), format };
    Spec::Image(ImageSpec { fill: Some(fill), ..ImageSpec::of(shape) })
}

pub fn guessed_sampler(parameter: &Parameter) -> Spec {
    let filter = if parameter.resource.is_some() { "CLK_FILTER_LINEAR" } else { "CLK_FILTER_NEAREST" };
    Spec::Sampler(format!("CLK_ADDRESS_CLAMP_TO_EDGE | {filter}"))
}

/// One that has its own size or data starts as zeros unless it says otherwise, as a buffer does.
pub fn completed(given: &ImageSpec, guess: &ImageSpec) -> ImageSpec {
    let fill = given.fill.clone().or(guess.fill.clone().filter(|_| given.width.is_none() && given.data.is_none()));
    ImageSpec { fill, ..given.clone().shaped_like(guess) }
}

/// `buffer` makes the argument for a buffer of the image's own numbers.
pub fn image(
    parameter: &Parameter,
    spec: &Spec,
    buffer: impl Fn(&Parameter, &Spec) -> Result<Argument, String>,
) -> Result<Argument, String> {
    let given = spec.image().ok_or("needs an image, with a width, a height and a format")?;
    parameter.format_given(given.format.as_deref())?;
    let shape = given.shape().filter(|shape| shape.size.iter().all(|side| (1..=MAX_SIDE).contains(side)));
    let shape = shape.ok_or_else(|| format!("needs a width and a height from 1 to {}", grouped(MAX_SIDE)))?;
    if let (None, Some(Fill::Picture(name))) = (&given.data, &given.fill)
        && let Some(rgba) = sample(name, shape.size)
    {
        return Ok(Argument::Image(image_from_pixels(&rgba, shape.format).into(), shape));
    }
    if let Some(data) = given.data.as_ref().filter(|data| data.len() as u64 != shape.scalar_count()) {
        return Err(format!("needs {}, not {}", counted(shape.scalar_count(), "number"), grouped(data.len() as u64)));
    }
    let as_buffer = buffer(&parameter.holding_image(shape.format), &stored_numbers(given, shape))?;
    Ok(as_buffer.buffer().map_or(as_buffer.clone(), |bytes| Argument::Image(bytes.clone(), shape)))
}

pub fn stored_numbers(given: &ImageSpec, shape: ImageShape) -> Spec {
    match &given.data {
        Some(numbers) => Spec::Data(numbers.clone()),
        None => {
            Spec::Filled(Filling { length: Some(shape.scalar_count()), fill: given.fill.clone(), seed: given.seed })
        }
    }
}

/// WebGPU has no border, and clamps to the edge unless it is told otherwise.
pub fn sampler(parameter: &Parameter, spec: &Spec) -> Result<Argument, String> {
    let Spec::Sampler(flags) = spec else {
        return Err("needs a sampler, such as \"CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR\"".into());
    };
    let given = Sampler::read(flags)?;
    let flags = match given.addressing() {
        Sampler::CLAMP if parameter.resource.is_some() => {
            return Err("cannot be CLK_ADDRESS_CLAMP, as WebGPU has no border".into());
        }
        0 if parameter.resource.is_some() => given.0 | Sampler::CLAMP_TO_EDGE,
        _ => given.0,
    };
    Ok(Argument::Value(flags.to_le_bytes().into()))
}
